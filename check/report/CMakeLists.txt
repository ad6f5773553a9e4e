tenure_layer(tenure_check_report
  PROCESS_WIDE channel.cpp files.cpp filter.cpp finding.cpp findings.cpp translation.cpp html.cpp
    interruption.cpp json_lines.cpp kinds.cpp outcome.cpp page.cpp page_sections.cpp
    sarif.cpp source_files.cpp tally.cpp
  USES tenure_events tenure_ownership)
target_include_directories(tenure_check_report_objects SYSTEM PRIVATE ${xxhash_INCLUDE_DIRS})
target_compile_definitions(tenure_check_report_objects PRIVATE TENURE_VERSION="${PROJECT_VERSION}")

# The manual's page of findings is compiled in, as the one source of the help for each kind.
set(page ${PROJECT_SOURCE_DIR}/docs/findings.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page})
file(READ ${page} text)
file(CONFIGURE OUTPUT findings_page.inc CONTENT "R\"page(@text@)page\"" @ONLY)
target_include_directories(tenure_check_report_objects PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
