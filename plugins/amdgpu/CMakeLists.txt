# Apart from the plugin, so that a test can drive the back end alone.
tenure_layer(tenure_amdgpu_backend
  SOURCES agent.cpp alarm.cpp allocation.cpp context.cpp copy_feeder.cpp driver.cpp
    fault_listener.cpp kernel.cpp module.cpp options.cpp pinned_memory.cpp queue.cpp signal.cpp
    staging_pool.cpp stopwatch.cpp stream.cpp operation_chain.cpp
  USES tenure_device tenure_dynamic_hsa)

tenure_plugin(amdgpu FILE_NAME amdgpu GUARDED SOURCES description.cpp USES tenure_amdgpu_backend)
