add_subdirectory(core)
add_subdirectory(gfx9)
add_subdirectory(hsa)
