tenure_layer(tenure_sim_cuda_extensions USES tenure_cuda_api)

# tenure_cuda_library(NAME EXPORTS pattern... SUFFIXES suffix... [SOURCES file...])
#
# libNAME.so.12 and libNAME.so.13, with the vendor's symbol versions. Both hold the objects of the
# layer tenure_sim_NAME. SOURCES are compiled for each, with TENURE_CUDA_MAJOR.
#
# Each name in the current folder's unsupported.txt, bare and with each of
# the SUFFIXES, becomes a function that says that it is lacking. A ? in a name
# stands for each of S, D, C and Z.
function(tenure_cuda_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "EXPORTS;SUFFIXES;SOURCES")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS unsupported.txt)
  file(STRINGS unsupported.txt lines REGEX "^[^#]")
  string(REGEX MATCHALL "[^ ;]+" functions "${lines}")
  foreach(precision S D C Z)
    string(REPLACE ? ${precision} expanded "${functions}")
    list(APPEND all_functions ${expanded})
  endforeach()
  list(REMOVE_DUPLICATES all_functions)
  set(stubs "")
  foreach(function IN LISTS all_functions)
    string(APPEND stubs "LACK(${function})\n")
    foreach(suffix IN LISTS arg_SUFFIXES)
      string(APPEND stubs "ALIAS(${function}${suffix}, ${function})\n")
    endforeach()
  endforeach()
  configure_file(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/unsupported.c.in unsupported.c @ONLY)
  add_library(tenure_sim_${name}_unsupported OBJECT ${CMAKE_CURRENT_BINARY_DIR}/unsupported.c)

  foreach(major 12 13)
    set(soname lib${name}.so.${major})
    file(CONFIGURE OUTPUT ${soname}.exports CONTENT "${soname} { global: ${arg_EXPORTS}; local: *; };")
    tenure_shared_library(tenure_sim_${name}_${major}
      FILE ${soname} FOLDER sim/nvidia EXPORTS ${CMAKE_CURRENT_BINARY_DIR}/${soname}.exports
      SOURCES ${arg_SOURCES} $<TARGET_OBJECTS:tenure_sim_${name}_unsupported>
        $<TARGET_OBJECTS:tenure_sim_${name}>
      USES tenure_sim_${name} tenure_sim_cuda)
    target_compile_definitions(tenure_sim_${name}_${major} PRIVATE TENURE_CUDA_MAJOR=${major})
  endforeach()
endfunction()
