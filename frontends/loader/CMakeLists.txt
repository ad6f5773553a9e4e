tenure_layer(tenure_loader
  SOURCES loader.cpp
  USES tenure_frontend tenure_rpc)
