target_sources(tenure_process PRIVATE files.cpp filter.cpp finding.cpp findings.cpp source_text.cpp)
set_source_files_properties(files.cpp TARGET_DIRECTORY tenure_process
  PROPERTIES COMPILE_DEFINITIONS TENURE_VERSION="${PROJECT_VERSION}")
