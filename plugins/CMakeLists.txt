add_subdirectory(amdgpu)
add_subdirectory(host)
add_subdirectory(cuda)
