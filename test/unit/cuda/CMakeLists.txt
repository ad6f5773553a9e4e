tenure_unit_test(cuda SOURCES backend_test.cpp compatibility_test.cpp USES tenure_cuda_backend)
add_dependencies(cuda_test tenure_sim_cuda)
# One test makes a mistake on purpose.
set_property(TEST unit.cuda APPEND PROPERTY ENVIRONMENT
  TENURE_CUDA_LIBRARY=$<TARGET_FILE:tenure_sim_cuda> TENURE_SIM_DEVICES=2 TENURE_SIM_DELAY_SEED=1
  TENURE_SIM_MISTAKE_STATUS=0)
