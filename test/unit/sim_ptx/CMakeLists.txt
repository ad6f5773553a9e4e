tenure_unit_test(sim_ptx
  SOURCES harness.cpp host_vectors_test.cpp instructions_test.cpp modules_test.cpp threads_test.cpp
  USES tenure_sim_ptx)
