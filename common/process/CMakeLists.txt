tenure_layer(tenure_process_headers USES tenure_base)

# What exists once per process, however many of our libraries are loaded.
tenure_shared_library(tenure_process
  FILE libtenure_process.so
  EXPORTS process.exports
  SOURCES absent_plugins.cpp device_numbers.cpp environment.cpp events.cpp exit_deadline.cpp
    fault_handler.cpp messages.cpp output_file.cpp
    profile.cpp profile_table.cpp report.cpp settings.cpp thread_state.cpp timeline.cpp
    trace_file.cpp
  USES tenure_process_headers nlohmann_json::nlohmann_json)
target_link_libraries(tenure_process INTERFACE tenure_process_headers)
add_subdirectory(findings)

# The ledger and the owners that count in it. Each library that links them has a ledger of its own.
tenure_layer(tenure_owners
  SOURCES dynamic_library.cpp ledger.cpp loaded_object.cpp owner.cpp system.cpp vendor_library.cpp
  USES tenure_process)
