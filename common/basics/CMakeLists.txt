tenure_layer(tenure_text
  SOURCES format.cpp kernel_names.cpp mistake.cpp text.cpp
  USES tl::expected)
target_include_directories(tenure_text SYSTEM
  PUBLIC $<TARGET_PROPERTY:fmt::fmt,INTERFACE_INCLUDE_DIRECTORIES>)

# What exists once per process, however many of our libraries are loaded.
tenure_shared_library(tenure_process
  FILE libtenure_process.so
  EXPORTS process.exports
  SOURCES absent_plugins.cpp device_numbers.cpp environment.cpp messages.cpp output_file.cpp
    profile.cpp profile_table.cpp report.cpp settings.cpp trace_file.cpp
  USES tenure_text nlohmann_json::nlohmann_json)

tenure_layer(tenure_basics
  SOURCES dynamic_library.cpp exiting.cpp ledger.cpp offload_binary.cpp owner.cpp system.cpp
    vendor_library.cpp
  USES tenure_text tenure_process)
