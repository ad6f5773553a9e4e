add_subdirectory(shared)
add_subdirectory(mlir)
add_subdirectory(loader)
add_subdirectory(cuda_fortran)
