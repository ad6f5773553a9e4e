add_subdirectory(api)

tenure_layer(tenure_dynamic_hsa
  SOURCES library.cpp
  USES tenure_ownership tenure_hsa_api)
