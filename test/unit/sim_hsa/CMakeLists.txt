find_program(TENURE_AMDGPU_CLANG clang-22 REQUIRED)

foreach(processor gfx906 gfx90a)
  add_custom_command(OUTPUT ${processor}.hsaco DEPENDS kernels.cl
    COMMAND ${TENURE_AMDGPU_CLANG} --target=amdgcn-amd-amdhsa -mcpu=${processor} -O2 -nogpulib
      -cl-std=CL2.0 -gline-tables-only ${CMAKE_CURRENT_SOURCE_DIR}/kernels.cl
      -o ${processor}.hsaco)
endforeach()

# It links the library's objects, so that it can look at the violations.
tenure_unit_test(sim_hsa
  SOURCES memory_test.cpp queue_test.cpp gfx906.hsaco gfx90a.hsaco
    $<TARGET_OBJECTS:tenure_software_hsa>
  USES tenure_sim_hsa)
target_compile_definitions(sim_hsa_test PRIVATE CODE_OBJECTS="${CMAKE_CURRENT_BINARY_DIR}")
