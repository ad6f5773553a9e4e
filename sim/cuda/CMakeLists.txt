tenure_layer(tenure_sim_cuda_state
  SOURCES belongings.cpp call.cpp context.cpp images.cpp library.cpp model.cpp work_queue.cpp
  USES tenure_sim_driver_support tenure_sim_ptx tenure_sim_cuda_extensions)

tenure_shared_library(tenure_sim_cuda
  FILE libcuda.so.1 FOLDER sim/nvidia ALIASES libcuda.so
  EXPORTS libcuda.exports
  SOURCES api_contexts.cpp api_copies.cpp api_devices.cpp api_errors.cpp api_kernels.cpp api_legacy.cpp
    api_link.cpp api_memory.cpp api_modules.cpp api_routines.cpp api_runtimes.cpp
    api_streams.cpp
  USES tenure_sim_cuda_state)
