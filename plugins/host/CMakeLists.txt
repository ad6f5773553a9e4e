# Apart from the plugin, so that a test can put it over a mock driver.
tenure_layer(tenure_host_backend
  SOURCES checked_memory.cpp faults.cpp host_call.cpp host_context.cpp host_copy.cpp
    host_driver.cpp host_memory.cpp host_module.cpp source_line.cpp stand_in.cpp
  USES tenure_openmp)
target_include_directories(tenure_host_backend SYSTEM PRIVATE ${libffi_INCLUDE_DIRS}
  ${libdw_INCLUDE_DIRS})

tenure_plugin(host FILE_NAME x86_64 SOURCES description.cpp USES tenure_host_backend)
