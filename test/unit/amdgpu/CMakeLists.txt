tenure_unit_test(amdgpu
  SOURCES kernel_test.cpp metadata_test.cpp staging_ring_test.cpp target_test.cpp
  USES tenure_amdgpu_backend)
