add_executable(plugin_driver driver/behaviours.cpp driver/client.cpp driver/main.cpp
  driver/soak.cpp driver/threads.cpp driver/tour.cpp)
target_compile_options(plugin_driver PRIVATE -O0)
target_compile_definitions(plugin_driver PRIVATE
  PLUGIN_FOLDER="${PROJECT_BINARY_DIR}/${TENURE_LIBRARY_DIR}"
  IMAGE_FOLDER="${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(plugin_driver PRIVATE tenure_openmp)
# Plugins serve only a libomptarget that they know by its soname.
target_link_options(plugin_driver PRIVATE LINKER:-soname,libomptarget.so.16)
target_link_options(plugin_driver PRIVATE LINKER:--export-dynamic-symbol=__tsan_default_suppressions)

add_library(failing_system MODULE Inputs/failing_system.c)
target_compile_options(failing_system PRIVATE -fno-sanitize=all)

# One small source gives each plugin an image that loads in no time.
find_program(TENURE_DEVICE_CLANG clang-22 REQUIRED)
set(flags_host -shared -fPIC -nostdlib)
# With no CUDA toolkit, clang would choose a PTX that is too old for the architecture.
set(flags_cuda --target=nvptx64-nvidia-cuda -march=sm_80 --cuda-feature=+ptx70 -S)
set(flags_amdgpu --target=amdgcn-amd-amdhsa -mcpu=gfx90a -mcode-object-version=5 -nogpulib)
set(kernels ${CMAKE_CURRENT_SOURCE_DIR}/Inputs/kernels.c)
foreach(plugin IN ITEMS host cuda amdgpu)
  add_custom_command(OUTPUT ${plugin}.image DEPENDS ${kernels}
    COMMAND ${TENURE_DEVICE_CLANG} -O1 ${flags_${plugin}} ${kernels} -o ${plugin}.image)
  target_sources(plugin_driver PRIVATE ${plugin}.image)

  # For scripts/soak, with 200 and 2000 more kernels.
  foreach(count IN ITEMS 200 2000)
    add_custom_command(OUTPUT ${plugin}-${count}.image DEPENDS ${kernels}
      COMMAND ${TENURE_DEVICE_CLANG} -O1 ${flags_${plugin}} -DMORE_KERNELS=TIMES_${count}
        ${kernels} -o ${plugin}-${count}.image)
    list(APPEND large_images ${plugin}-${count}.image)
  endforeach()
endforeach()
add_custom_target(large_images DEPENDS ${large_images})
