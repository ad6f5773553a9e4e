tenure_layer(tenure_dwarf SOURCES debug_information.cpp expression.cpp variables.cpp
  USES tenure_base PkgConfig::libelf PkgConfig::libdw)
