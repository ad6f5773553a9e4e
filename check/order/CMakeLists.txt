tenure_layer(tenure_check_order
  SOURCES clock.cpp copies.cpp history.cpp host_tasks.cpp races.cpp run_log.cpp shadow.cpp stamp_runs.cpp
    team_order.cpp
  USES tenure_check_events)

# -O2 leaves loops of unknown length scalar.
set_source_files_properties(stamp_runs.cpp PROPERTIES COMPILE_OPTIONS -O3)
