tenure_layer(tenure_sim_gfx9
  SOURCES cross_lane.cpp decoder.cpp float_helpers.cpp lane_memory.cpp lanewise.cpp launch.cpp
    memory_instructions.cpp opcode.cpp operand_decoder.cpp program_control.cpp scalar_alu.cpp
    stall_detector.cpp vector_compare.cpp vector_float.cpp vector_integer.cpp vector_packed.cpp
    wave.cpp work_group.cpp
  USES tenure_sim_core)

# An opcode rounds exactly as it is written, and -O2 alone leaves the lane loops scalar.
target_compile_options(tenure_sim_gfx9 PRIVATE -ffp-contract=off -fno-math-errno
  -fopenmp-simd -ftree-vectorize $<$<CXX_COMPILER_ID:Clang>:-Wno-pass-failed>)
set_target_properties(tenure_sim_gfx9 PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)
