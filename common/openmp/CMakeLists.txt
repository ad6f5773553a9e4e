tenure_layer(tenure_openmp
  SOURCES call.cpp caller.cpp device_numbering.cpp device_runtime.cpp image_offers.cpp
    launch_geometry.cpp libraries.cpp program.cpp region.cpp
  USES tenure_device tenure_rpc)

# Nothing refers to the exported functions, so a static library would drop them.
add_library(tenure_entry_points OBJECT entry_points.cpp extension.cpp)
target_link_libraries(tenure_entry_points PUBLIC tenure_openmp)

# tenure_plugin(NAME FILE_NAME name [FOLDER dir] [GUARDED] [NO_INSTALL] SOURCES file... USES target...)
#
# libomptarget.rtl.FILE_NAME.so: the entry points over the back end in SOURCES, which defines
# backend::kDescription. One with a vendor library is GUARDED, and gets its own exit guard.
# The alias libtenure_NAME.so is a name that no stock plugin has, for preloading by search.
function(tenure_plugin name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "GUARDED;NO_INSTALL" "FILE_NAME;FOLDER" "SOURCES;USES")
  set(placement)
  if(arg_FOLDER)
    list(APPEND placement FOLDER ${arg_FOLDER})
  endif()
  if(arg_NO_INSTALL)
    list(APPEND placement NO_INSTALL)
  endif()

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
