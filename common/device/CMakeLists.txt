tenure_layer(tenure_device
  SOURCES description.cpp device.cpp device_info.cpp event_pool.cpp function_arrays.cpp memory_pool.cpp module.cpp
    opened_plugin.cpp pending_work.cpp pinned_ranges.cpp plugin.cpp profiled_stream.cpp
    stream.cpp stream_pool.cpp this_plugin.cpp
  USES tenure_owners tenure_image tenure_include tenure_jit)
