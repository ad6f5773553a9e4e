tenure_layer(tenure_openmp
  SOURCES device_numbering.cpp device_runtime.cpp launch_geometry.cpp program.cpp region.cpp
  USES tenure_device tenure_rpc)
