tenure_layer(tenure_sim_checks
  SOURCES byte_set.cpp checker.cpp dropped_barriers.cpp endings.cpp faults.cpp kernel_checks.cpp
    mappings.cpp ordering.cpp race_findings.cpp races.cpp shadow.cpp sites.cpp source_outline.cpp
    stale.cpp stamp_runs.cpp statements.cpp target.cpp team_checks.cpp work_history.cpp unset.cpp
  USES tenure_check_report tenure_sim_core)

# -O2 leaves loops of unknown length scalar.
set_source_files_properties(stamp_runs.cpp PROPERTIES COMPILE_OPTIONS -O3)
