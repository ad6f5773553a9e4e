# find_package(Tenure) gives:
#
#   Tenure_EXECUTABLE, Tenure::tenure   the command
#   Tenure::headers                     a target that carries <tenure/*.h>
#   tenure_add_check                    see below

get_filename_component(_tenure_prefix "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
get_filename_component(_tenure_prefix "${_tenure_prefix}/../../.." ABSOLUTE)
set(Tenure_EXECUTABLE "${_tenure_prefix}/bin/tenure")

if(NOT TARGET Tenure::tenure)
  add_executable(Tenure::tenure IMPORTED)
  set_target_properties(Tenure::tenure PROPERTIES IMPORTED_LOCATION "${Tenure_EXECUTABLE}")
  add_library(Tenure::headers INTERFACE IMPORTED)
  set_target_properties(Tenure::headers PROPERTIES
    INTERFACE_INCLUDE_DIRECTORIES "${_tenure_prefix}/include")
endif()
unset(_tenure_prefix)

# tenure_add_check(NAME name COMMAND target-or-program [argument...]
#                  [OPTIONS option...] [WORKING_DIRECTORY folder])
#
# Adds a test that runs the command under `tenure check` with the OPTIONS. It fails on a finding, on
# the program's own failure, and if a region would fall back to the host.
function(tenure_add_check)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "NAME;WORKING_DIRECTORY" "COMMAND;OPTIONS")
  if(NOT DEFINED arg_NAME OR NOT DEFINED arg_COMMAND OR DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "usage: tenure_add_check(NAME name COMMAND target [argument...] "
      "[OPTIONS option...] [WORKING_DIRECTORY folder])")
  endif()
  if(NOT DEFINED arg_WORKING_DIRECTORY)
    set(arg_WORKING_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
  endif()

  # Each word is quoted, since a list would split it at a semicolon or drop it if it is empty.
  set(words "")
  foreach(word IN LISTS arg_COMMAND)
    if(words STREQUAL "" AND TARGET "${word}")
      set(word "$<TARGET_FILE:${word}>")
    endif()
    string(APPEND words " [==[${word}]==]")
  endforeach()
  cmake_language(EVAL CODE "add_test(NAME \"\${arg_NAME}\"
    WORKING_DIRECTORY \"\${arg_WORKING_DIRECTORY}\"
    COMMAND Tenure::tenure check \${arg_OPTIONS} -- ${words})")
  set_tests_properties("${arg_NAME}" PROPERTIES
    ENVIRONMENT OMP_TARGET_OFFLOAD=mandatory LABELS tenure)
endfunction()
