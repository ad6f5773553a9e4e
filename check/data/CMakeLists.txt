tenure_layer(tenure_check_data
  SOURCES byte_set.cpp contents.cpp endings.cpp faults.cpp nan.cpp stale.cpp unset.cpp
  PROCESS_WIDE host_observer.cpp
  USES tenure_check_words)
