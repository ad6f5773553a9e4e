tenure_layer(tenure_rpc
  SOURCES calls.cpp heap.cpp kernel_heap.cpp port.cpp server.cpp
  USES tenure_device)
