# It passes for the unversioned runtime, and needs the versioned one.
add_library(hsa_spy SHARED Inputs/spy.cpp)
set_target_properties(hsa_spy PROPERTIES OUTPUT_NAME hsa-runtime64)
target_link_libraries(hsa_spy PRIVATE tenure_hsa_api tenure_software_hsa)
