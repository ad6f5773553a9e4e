tenure_layer(tenure_jit
  SOURCES child_process.cpp jit.cpp llvm_tools.cpp
  USES tenure_image)
