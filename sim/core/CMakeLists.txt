# It uses the process's settings and messages, but not its owners: the software GPUs count for
# themselves.
tenure_layer(tenure_sim_core
  SOURCES audit.cpp diagnosis.cpp driver.cpp floats.cpp memory.cpp memory_view.cpp
    mistakes.cpp settings.cpp source_lines.cpp workers.cpp
  USES tenure_check_events tenure_dwarf tenure_include nlohmann_json::nlohmann_json)
