add_subdirectory(basics)
