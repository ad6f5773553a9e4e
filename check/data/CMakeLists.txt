tenure_layer(tenure_check_data
  SOURCES byte_set.cpp contents.cpp endings.cpp faults.cpp stale.cpp unset.cpp
  USES tenure_check_words)
