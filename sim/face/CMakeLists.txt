tenure_layer(tenure_sim_face SOURCES devices.cpp threads.cpp USES tenure_sim_core)
