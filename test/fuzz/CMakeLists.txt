# libFuzzer links with any compiler's objects, so the short runs need no build of their own.
find_program(TENURE_DEVICE_CLANG clang-22 REQUIRED)
execute_process(COMMAND ${TENURE_DEVICE_CLANG} -print-resource-dir
  OUTPUT_VARIABLE resources OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_library(TENURE_LIBFUZZER clang_rt.fuzzer-x86_64 PATHS ${resources}/lib/linux REQUIRED)

add_custom_command(OUTPUT seeds DEPENDS Inputs/make_seeds.sh ../guarantees/Inputs/kernels.c
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/Inputs/make_seeds.sh ${TENURE_DEVICE_CLANG} seeds)
add_custom_target(fuzzer_seeds ALL DEPENDS seeds)

function(tenure_fuzzer name)
  add_executable(fuzz_${name} ${name}.cpp)
  target_link_libraries(fuzz_${name} PRIVATE ${ARGN} ${TENURE_LIBFUZZER})
  # With a list of seeds and no corpus folder it writes nothing, so each run is the same.
  add_test(NAME fuzz.${name} COMMAND bash -c
    "./fuzz_${name} -seed=1 -runs=10000 -timeout=60 -seed_inputs=$(ls -d seeds/${name}/* | paste -sd,)")
endfunction()

tenure_fuzzer(amdgpu_metadata tenure_image)
tenure_fuzzer(gfx9 tenure_sim_gfx9)
tenure_fuzzer(image tenure_image)
tenure_fuzzer(offload_binary tenure_image)
tenure_fuzzer(ptx tenure_ownership tenure_sim_ptx)
