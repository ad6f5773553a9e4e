tenure_layer(tenure_sim_cudart
  SOURCES compiler_calls.cpp contexts.cpp copies.cpp devices.cpp errors.cpp hints.cpp kernels.cpp
    memory.cpp per_thread.cpp registry.cpp streams.cpp
  USES tenure_base tenure_sim_cuda_extensions)
# libcublas takes only some of the objects.
set_target_properties(tenure_sim_cudart PROPERTIES UNITY_BUILD OFF)

tenure_cuda_library(cudart EXPORTS cuda* __cuda* SUFFIXES _ptds _ptsz SOURCES versions.cpp)
