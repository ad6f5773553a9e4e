tenure_layer(tenure_check_watch
  SOURCES checker.cpp host_faults.cpp kernel_checks.cpp race_collector.cpp spin_locks.cpp
    team_checks.cpp team_hints.cpp watched.cpp
  USES tenure_check_data tenure_check_excuses tenure_check_instrument tenure_hints)
