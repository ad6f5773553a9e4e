tenure_layer(tenure_dwarf SOURCES debug_information.cpp
  USES tenure_base PkgConfig::libelf PkgConfig::libdw)
