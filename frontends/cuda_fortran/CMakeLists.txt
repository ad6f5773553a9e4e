tenure_layer(tenure_cuda_fortran_state
  SOURCES array_descriptor.cpp assignment.cpp registry.cpp session.cpp
  USES tenure_frontend)

tenure_shared_library(tenure_cuda_fortran
  FILE libtenure_cuda_fortran.so
  EXPORTS cuda_fortran.exports
  SOURCES entry_points.cpp
  USES tenure_cuda_fortran_state)
# flang's runtime is a static library, so what we call of it is in the program.
target_link_options(tenure_cuda_fortran PRIVATE LINKER:-z,undefs)
