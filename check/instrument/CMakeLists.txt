tenure_layer(tenure_check_instrument)

# `tenure cc --check` links this into programs. These four are one object, which one name
# pulls in whole.
add_library(tenure_host_code STATIC library.cpp mpi.cpp sanitizer.cpp target_tasks.cpp)
# Each of these calls a library that only some programs have, and is taken only by those.
set(optional flang.cpp fortran_mpi.cpp gfortran.cpp)
target_sources(tenure_host_code PRIVATE ${optional})
set_source_files_properties(${optional} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(tenure_host_code PRIVATE tenure_check_instrument)
target_compile_options(tenure_host_code PRIVATE -g0 -fno-exceptions -fno-sanitize=all)
set_target_properties(tenure_host_code PROPERTIES UNITY_BUILD ON
  ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${TENURE_LIBRARY_DIR})
install(TARGETS tenure_host_code ARCHIVE DESTINATION ${TENURE_LIBRARY_DIR})
