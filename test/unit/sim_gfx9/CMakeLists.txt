find_program(TENURE_LLVM_MC llvm-mc-16 REQUIRED)

tenure_unit_test(sim_gfx9 SOURCES host_vectors_test.cpp wave_test.cpp USES tenure_sim_gfx9)
target_compile_definitions(sim_gfx9_test PRIVATE LLVM_MC="${TENURE_LLVM_MC}")
