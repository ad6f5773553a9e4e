tenure_layer(tenure_check_tasks USES tenure_check_order)
tenure_shared_library(tenure_task_tool FILE libtenure_task_tool.so
  SOURCES task_tool.cpp USES tenure_check_tasks)
