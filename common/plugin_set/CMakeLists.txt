tenure_layer(tenure_plugin_set
  PROCESS_WIDE absent_plugins.cpp call_in_progress.cpp device_numbers.cpp
  USES tenure_os)
