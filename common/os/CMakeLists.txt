tenure_layer(tenure_os
  SOURCES loaded_object.cpp
  PROCESS_WIDE environment.cpp exit_deadline.cpp fault_handler.cpp messages.cpp output_file.cpp
  USES tenure_base)
