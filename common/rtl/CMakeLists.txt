tenure_layer(tenure_rtl
  SOURCES call.cpp caller.cpp image_offers.cpp libraries.cpp
  USES tenure_openmp)

# Nothing refers to what is exported, so a static library would drop it.
add_library(tenure_entry_points OBJECT entry_points.cpp ../openmp/this_interface.cpp)
target_precompile_headers(tenure_entry_points REUSE_FROM tenure_standard_headers)
target_link_libraries(tenure_entry_points PUBLIC tenure_rtl)

# tenure_plugin(NAME FILE_NAME name [FOLDER dir] [GUARDED] [NO_INSTALL] SOURCES file... USES target...)
#
# libomptarget.rtl.FILE_NAME.so: the entry points over the back end in SOURCES, which defines
# backend::kDescription. One with a vendor library is GUARDED, and gets its own exit guard.
# The alias libtenure_NAME.so is a name that no stock plugin has, for preloading by search.
function(tenure_plugin name)
  cmake_parse_arguments(PARSE_ARGV 1 arg GUARDED FILE_NAME "SOURCES;USES")
  set(placement ${arg_UNPARSED_ARGUMENTS})
  tenure_shared_library(tenure_${name} ${placement}
    FILE libomptarget.rtl.${arg_FILE_NAME}.so
    ALIASES libtenure_${name}.so
    EXPORTS ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/plugin.exports
    SOURCES ${arg_SOURCES}
    USES tenure_entry_points ${arg_USES})
  if(arg_GUARDED)
    tenure_shared_library(tenure_guard_${name} ${placement}
      FILE libtenure_guard_${name}.so
      SOURCES ${PROJECT_SOURCE_DIR}/common/device/exit_guard.c)
    add_dependencies(tenure_${name} tenure_guard_${name})
  endif()
endfunction()
