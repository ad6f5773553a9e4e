tenure_layer(tenure_check_words
  SOURCES advice.cpp cuda_advice.cpp fortran_source.cpp mappings.cpp race_findings.cpp
    sites.cpp subject.cpp
  USES tenure_check_order tenure_check_report tenure_include)
