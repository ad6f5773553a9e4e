tenure_layer(tenure_check_report
  PROCESS_WIDE files.cpp filter.cpp finding.cpp findings.cpp kinds.cpp source_files.cpp
  USES tenure_events)
set_source_files_properties(files.cpp PROPERTIES COMPILE_DEFINITIONS
  TENURE_VERSION="${PROJECT_VERSION}")
