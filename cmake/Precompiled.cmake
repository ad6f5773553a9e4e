# Parsing library headers is over a third of the time to compile most files, so it is done once.
# scripts/lint reads the files without them.

# tenure_precompile(NAME HEADERS header... [OPTIONS flag...] [USES target...])
#
# For targets with the same options: target_precompile_headers(TARGET REUSE_FROM NAME).
function(tenure_precompile name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "HEADERS;OPTIONS;USES")
  file(CONFIGURE OUTPUT ${name}.cpp CONTENT "")
  add_library(${name} OBJECT ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
  list(TRANSFORM arg_HEADERS REPLACE ".+" "$<$<COMPILE_LANGUAGE:CXX>:<\\0$<ANGLE-R>>")
  target_precompile_headers(${name} PRIVATE ${arg_HEADERS})
  target_compile_options(${name} PRIVATE ${arg_OPTIONS})
  target_link_libraries(${name} PRIVATE ${arg_USES})
endfunction()

set(TENURE_STANDARD_HEADERS algorithm array atomic chrono functional list map memory mutex optional
  span string thread unordered_map vector)
tenure_precompile(tenure_standard_headers HEADERS ${TENURE_STANDARD_HEADERS})
