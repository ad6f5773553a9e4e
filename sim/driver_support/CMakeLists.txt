tenure_layer(tenure_sim_driver_support SOURCES devices.cpp threads.cpp USES tenure_sim_core)
