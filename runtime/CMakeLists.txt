tenure_layer(tenure_runtime_core
  SOURCES data_environment.cpp descriptor.cpp device.cpp devices.cpp enter.cpp exit.cpp info.cpp
    item.cpp launch.cpp libomp.cpp library.cpp mapping.cpp mapping_table.cpp
    module.cpp place.cpp plugin.cpp policy.cpp registry.cpp requirements.cpp source_text.cpp
    transfer.cpp workspace.cpp
  USES tenure_image tenure_include)

tenure_shared_library(tenure_runtime
  FILE libtenure_runtime.so FOLDER runtime
  EXPORTS runtime.exports
  SOURCES entries/constructs.cpp entries/interop.cpp entries/registration.cpp entries/routines.cpp
    entries/unsupported.cpp
  USES tenure_runtime_core)

# One stub for each libomptarget. The file's name is not its soname, so no search finds it.
add_library(tenure_stub_object OBJECT stub.c)
foreach(version RANGE 14 23)
  if(version EQUAL 14)
    set(soname libomptarget.so)
  elseif(version LESS 18)
    set(soname libomptarget.so.${version})
  else()
    set(soname libomptarget.so.${version}.1)
  endif()
  set(stub tenure_stub_${version})
  tenure_shared_library(${stub}
    FILE lib${stub}.so FOLDER runtime
    EXPORTS stub.exports
    SOURCES $<TARGET_OBJECTS:tenure_stub_object>
    USES tenure_runtime)
  set_target_properties(${stub} PROPERTIES NO_SONAME ON)
  target_link_options(${stub} PRIVATE LINKER:-soname,${soname},--no-as-needed -nostdlib)
endforeach()
