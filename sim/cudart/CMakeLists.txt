tenure_layer(tenure_sim_cudart
  SOURCES compiler_calls.cpp contexts.cpp copies.cpp devices.cpp errors.cpp hints.cpp kernels.cpp
    memory.cpp per_thread.cpp registry.cpp streams.cpp
  USES tenure_base tenure_sim_cuda_extensions)

tenure_cuda_library(cudart EXPORTS cuda* __cuda* SUFFIXES _ptds _ptsz SOURCES versions.cpp)
