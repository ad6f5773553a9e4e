tenure_layer(tenure_frontend
  SOURCES launch.cpp plugins.cpp transfer.cpp
  USES tenure_device)
