tenure_layer(tenure_check_host
  SOURCES accesses.cpp blocks.cpp call_stack.cpp host_findings.cpp lost_scalars.cpp
    memory.cpp object.cpp results.cpp
  USES tenure_check_data tenure_check_instrument tenure_check_tasks tenure_dwarf)

tenure_shared_library(tenure_host_checks FILE libtenure_host_checks.so
  SOURCES entries.cpp USES tenure_check_host)
