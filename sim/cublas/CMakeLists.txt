tenure_layer(tenure_sim_cublas
  SOURCES functions.cpp handles.cpp operands.cpp
  USES tenure_sim_cudart PkgConfig::blas)
# The system's BLAS does the work, and the rest is many small templates.
set_source_files_properties(functions.cpp PROPERTIES COMPILE_OPTIONS -Os SKIP_PRECOMPILE_HEADERS ON)

tenure_cuda_library(cublas EXPORTS cublas* SUFFIXES _64 SOURCES version.cpp)
