# A region passes through three layers in a few dozen nanoseconds, much of which the calls between
# them would take. So the runtime's link inlines across the files on that path, and no others.
if(NOT CMAKE_CXX_COMPILER_ID STREQUAL GNU OR NOT CMAKE_BUILD_TYPE STREQUAL Release)
  return()
endif()

# Small structures are written by field, and a vector load of one would wait for those stores.
set_source_files_properties(
  common/device/memory_pool.cpp common/device/stream.cpp common/openmp/region.cpp
  runtime/entries/constructs.cpp runtime/mapping/arguments.cpp runtime/mapping/construct.cpp
  runtime/mapping/copies.cpp runtime/mapping/entry.cpp runtime/mapping/exit.cpp
  runtime/mapping/item.cpp runtime/mapping/request.cpp runtime/mapping/update.cpp
  runtime/table/data_environment.cpp runtime/table/mapping.cpp
  DIRECTORY common/device common/openmp runtime
  PROPERTIES COMPILE_OPTIONS "-flto;-ffat-lto-objects;-fno-tree-slp-vectorize"
    SKIP_PRECOMPILE_HEADERS ON)
target_link_options(tenure_runtime PRIVATE -flto -flto-partition=one -fno-tree-slp-vectorize)
