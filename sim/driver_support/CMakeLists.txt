tenure_layer(tenure_sim_driver_support SOURCES checks.cpp devices.cpp threads.cpp
  USES tenure_check_costs tenure_check_watch tenure_sim_core)
