add_subdirectory(api)

tenure_layer(tenure_dynamic_hsa
  SOURCES library.cpp
  USES tenure_owners tenure_hsa_api)
