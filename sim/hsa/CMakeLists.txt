tenure_layer(tenure_sim_hsa
  SOURCES async_handlers.cpp call.cpp code_object.cpp copy_engine.cpp dispatch.cpp
    locked_ranges.cpp queue.cpp runtime.cpp shared_pages.cpp signal.cpp topology.cpp
  USES tenure_hsa_api tenure_image tenure_sim_driver_support tenure_sim_gfx9)

tenure_shared_library(tenure_software_hsa
  FILE libhsa-runtime64.so.1 FOLDER sim/amd ALIASES libhsa-runtime64.so
  EXPORTS hsa.exports
  SOURCES api_copy.cpp api_executable.cpp api_memory.cpp api_queue.cpp api_signal.cpp
    api_system.cpp api_unsupported.cpp
  USES tenure_sim_hsa)
