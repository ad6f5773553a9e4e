tenure_unit_test(check
  SOURCES costs_test.cpp excuses_test.cpp host_tasks_test.cpp oracle_test.cpp order_test.cpp range_map_test.cpp
  USES rapidcheck tenure_check_costs tenure_check_excuses tenure_check_host)
