# Apart from the plugin, so that tests can drive the back end directly.
tenure_layer(tenure_cuda_backend
  SOURCES backlog.cpp compatibility.cpp context.cpp driver.cpp memory.cpp module.cpp
    primary_context.cpp properties.cpp stream.cpp
  USES tenure_device tenure_dynamic_cuda)

tenure_plugin(cuda FILE_NAME cuda GUARDED SOURCES description.cpp USES tenure_cuda_backend)
