tenure_layer(tenure_rpc
  SOURCES c_format.cpp calls.cpp heap.cpp kernel_heap.cpp port.cpp server.cpp
  USES tenure_device)
