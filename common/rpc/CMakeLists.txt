tenure_layer(tenure_rpc
  SOURCES heap.cpp port.cpp server.cpp
  USES tenure_device)
