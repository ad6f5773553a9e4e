find_program(TENURE_AMDGPU_CLANG clang-22 REQUIRED)

set(code_objects)
function(tenure_amdgpu_code_object name processor version)
  set(file ${CMAKE_CURRENT_BINARY_DIR}/${name}.hsaco)
  add_custom_command(OUTPUT ${file} DEPENDS kernels.cl
    COMMAND ${TENURE_AMDGPU_CLANG} --target=amdgcn-amd-amdhsa -mcpu=${processor} -O2 -nogpulib
      -cl-std=CL2.0 -mcode-object-version=${version}
      ${CMAKE_CURRENT_SOURCE_DIR}/kernels.cl -o ${file})
  set(code_objects ${code_objects} ${file} PARENT_SCOPE)
endfunction()
foreach(version 4 5 6)
  tenure_amdgpu_code_object(v${version} gfx90a ${version})
endforeach()
foreach(processor gfx1030 gfx1100 gfx1201 gfx1250)
  tenure_amdgpu_code_object(${processor} ${processor} 6)
endforeach()

tenure_unit_test(amdgpu
  SOURCES code_object_test.cpp kernel_test.cpp metadata_test.cpp staging_ring_test.cpp
    stream_test.cpp target_test.cpp transfer_test.cpp ${code_objects}
  USES tenure_amdgpu_backend)
target_compile_definitions(amdgpu_test PRIVATE KERNELS_FOLDER="${CMAKE_CURRENT_BINARY_DIR}")
add_dependencies(amdgpu_test tenure_software_hsa)
set_property(TEST unit.amdgpu APPEND PROPERTY ENVIRONMENT
  TENURE_HSA_LIBRARY=$<TARGET_FILE:tenure_software_hsa> TENURE_SIM_DEVICES=2
  TENURE_SIM_DELAY_SEED=1 TENURE_SIM_MISTAKE_STATUS=0)
set_property(TEST unit.amdgpu PROPERTY FAIL_REGULAR_EXPRESSION "violation|tenure: ")
