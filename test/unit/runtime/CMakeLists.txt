tenure_unit_test(runtime
  SOURCES construct_test.cpp fingerprint_test.cpp mapping_table_test.cpp
  USES tenure_runtime_core)
