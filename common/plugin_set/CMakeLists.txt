tenure_layer(tenure_plugin_set
  PROCESS_WIDE call_in_progress.cpp other_plugins.cpp
  USES tenure_os)
