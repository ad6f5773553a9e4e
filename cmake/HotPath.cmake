# A region passes through three layers in a few dozen nanoseconds, much of which the calls between
# them would take. So the runtime's link inlines across the files on that path, and no others. A
# function with gnu::flatten takes in all that it reaches of them, up to one with gnu::noinline.
if(NOT CMAKE_CXX_COMPILER_ID STREQUAL GNU OR NOT CMAKE_BUILD_TYPE STREQUAL Release)
  return()
endif()

# Small structures are written by field, and a vector load of one would wait for those stores.
set(lto -flto -ffat-lto-objects)
set_source_files_properties(
  common/device/memory_pool.cpp common/device/stream.cpp common/openmp/region.cpp
  runtime/mapping/construct.cpp runtime/mapping/entry.cpp runtime/mapping/exit.cpp
  runtime/mapping/request.cpp runtime/mapping/update.cpp runtime/table/mapping.cpp
  DIRECTORY common/device common/openmp runtime
  PROPERTIES COMPILE_OPTIONS "${lto};-fno-tree-slp-vectorize" SKIP_PRECOMPILE_HEADERS ON)
set_source_files_properties(
  runtime/entries/constructs.cpp runtime/mapping/arguments.cpp runtime/mapping/copies.cpp
  runtime/mapping/item.cpp
  DIRECTORY runtime PROPERTIES COMPILE_OPTIONS -fno-tree-slp-vectorize)
target_link_options(tenure_runtime PRIVATE -flto -flto-partition=one -fno-tree-slp-vectorize)
