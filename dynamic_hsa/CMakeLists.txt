add_subdirectory(api)

tenure_layer(tenure_dynamic_hsa
  SOURCES library.cpp
  USES tenure_basics tenure_hsa_api)
