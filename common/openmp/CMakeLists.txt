tenure_layer(tenure_openmp
  SOURCES device_runtime.cpp indirect_calls.cpp launch_geometry.cpp libomp.cpp
    program.cpp region.cpp
  USES tenure_device tenure_hints tenure_rpc)
