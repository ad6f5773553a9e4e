tenure_layer(tenure_mlir_state
  SOURCES handles.cpp module_cache.cpp registered_memory.cpp runtime.cpp
  USES tenure_frontend)

tenure_shared_library(tenure_mlir
  FILE libtenure_mlir.so
  EXPORTS mlir.exports
  SOURCES entry_points.cpp unsupported.cpp
  USES tenure_mlir_state)
