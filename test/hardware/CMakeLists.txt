# What scripts/hardware-check takes to a real GPU. These programs name the vendors' libraries, so
# LD_LIBRARY_PATH decides whose they get. Here they run on the software GPUs.
set(CMAKE_SKIP_BUILD_RPATH ON)
find_program(TENURE_AMDGPU_CLANG clang-22 REQUIRED)
find_package(GTest REQUIRED)

add_custom_command(OUTPUT kernels.hsaco DEPENDS kernels.cl
  COMMAND ${TENURE_AMDGPU_CLANG} --target=amdgcn-amd-amdhsa -mcpu=gfx90a -O2 -nogpulib
    ${CMAKE_CURRENT_SOURCE_DIR}/kernels.cl -o kernels.hsaco)
add_custom_target(hardware_kernels DEPENDS kernels.hsaco)

set(cuda tenure_sim_cuda tenure_cuda_api)
set(hsa tenure_software_hsa tenure_hsa_api)
foreach(driver cuda hsa)
  add_executable(bare_${driver} bare_${driver}.cpp)
  target_link_libraries(bare_${driver} PRIVATE ${${driver}})
  add_executable(${driver}_assumptions ${driver}_assumptions.cpp)
  target_compile_options(${driver}_assumptions PRIVATE -O0)
  target_link_libraries(${driver}_assumptions PRIVATE ${${driver}} tenure_device GTest::gtest_main)
endforeach()
add_dependencies(hsa_assumptions hardware_kernels)
add_executable(instruction_sweep instruction_sweep.cpp)
target_link_libraries(instruction_sweep PRIVATE ${cuda} tenure_base)

add_test(NAME hardware.programs COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/on_software_gpus.sh)
set_tests_properties(hardware.programs PROPERTIES TIMEOUT 120
  ENVIRONMENT LIBRARIES=${PROJECT_BINARY_DIR}/${TENURE_LIBRARY_DIR})
