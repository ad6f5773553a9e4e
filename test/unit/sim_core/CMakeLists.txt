tenure_unit_test(sim_core SOURCES sim_core_test.cpp USES tenure_sim_core)
