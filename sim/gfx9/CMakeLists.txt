tenure_engine(tenure_sim_gfx9
  SOURCES cross_lane.cpp decoder.cpp float_helpers.cpp lane_atomics.cpp lane_memory.cpp lanewise.cpp
    launch.cpp memory_instructions.cpp opcode.cpp operand_decoder.cpp program_control.cpp
    residency.cpp scalar_alu.cpp
    stall_detector.cpp vector_compare.cpp vector_float.cpp vector_integer.cpp vector_packed.cpp
    wave.cpp wave_access.cpp wave_floats.cpp work_group.cpp)
