add_subdirectory(api)

tenure_layer(tenure_dynamic_cuda
  SOURCES library.cpp
  USES tenure_ownership tenure_cuda_api)
