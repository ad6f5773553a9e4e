add_subdirectory(basics)
add_subdirectory(image)
add_subdirectory(device)
add_subdirectory(openmp)
