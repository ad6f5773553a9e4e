tenure_layer(tenure_check_report
  PROCESS_WIDE channel.cpp files.cpp filter.cpp finding.cpp findings.cpp translation.cpp html.cpp
    interruption.cpp json_lines.cpp kinds.cpp outcome.cpp page.cpp page_sections.cpp
    sarif.cpp source_files.cpp tally.cpp
  USES tenure_events tenure_ownership)
target_include_directories(tenure_check_report_objects SYSTEM PRIVATE ${xxhash_INCLUDE_DIRS})
target_compile_definitions(tenure_check_report_objects PRIVATE TENURE_VERSION="${PROJECT_VERSION}")
