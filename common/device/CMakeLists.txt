file(GLOB_RECURSE shared_code CONFIGURE_DEPENDS ../*.h ../*.cpp)
add_custom_command(OUTPUT build_identity.cpp
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${PROJECT_SOURCE_DIR}/common -DOUTPUT=build_identity.cpp
    "-DCOMPILER=${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION} ${CMAKE_CXX_FLAGS}"
    -P ${PROJECT_SOURCE_DIR}/cmake/BuildIdentity.cmake
  DEPENDS ${shared_code} VERBATIM)

tenure_layer(tenure_device
  SOURCES build_identity.cpp description.cpp device.cpp device_info.cpp plugin_interface.cpp event_pool.cpp
    function_arrays.cpp large_transfers.cpp memory_pool.cpp module.cpp pending_work.cpp
    pinned_ranges.cpp plugin.cpp program_memory.cpp stream.cpp stream_pool.cpp this_plugin.cpp
    timed_stream.cpp
  USES tenure_image tenure_include tenure_jit tenure_ownership tenure_plugin_set tenure_profile)
