tenure_layer(tenure_check_gomp SOURCES construct.cpp informant.cpp model.cpp queues.cpp
  target_task.cpp
  USES tenure_check_host)

target_sources(tenure_host_checks PRIVATE entries.cpp)
target_link_libraries(tenure_host_checks PRIVATE tenure_check_gomp)
