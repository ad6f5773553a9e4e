tenure_layer(tenure_sim_lanes SOURCES host_vectors.cpp USES tenure_sim_core)

# An instruction rounds exactly as it is written, no kernel can see the host's errno or exception
# flags, and -O2 alone leaves the lane loops scalar.
set(TENURE_ENGINE_OPTIONS -ffp-contract=off -fno-math-errno -fno-trapping-math -ftree-vectorize
  $<$<CXX_COMPILER_ID:Clang>:-Wno-pass-failed> CACHE INTERNAL "")
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  set(intrinsics immintrin.h)
endif()
tenure_precompile(tenure_engine_headers HEADERS ${TENURE_STANDARD_HEADERS} cmath deque
  ${intrinsics} OPTIONS ${TENURE_ENGINE_OPTIONS})

# tenure_engine(NAME SOURCES file... [USES target...]): a layer that is written in lane loops.
function(tenure_engine name)
  tenure_layer(${name} ${ARGN})
  target_link_libraries(${name} PUBLIC tenure_sim_lanes)
  target_compile_options(${name} PRIVATE ${TENURE_ENGINE_OPTIONS})
  target_precompile_headers(${name} REUSE_FROM tenure_engine_headers)
  # Otherwise a change to one instruction moves the others, and their speed with them.
  target_compile_options(${name} PRIVATE -falign-functions=64)
  set_target_properties(${name} PROPERTIES UNITY_BUILD OFF)
endfunction()
