# One stub for each libomptarget. The file's name is not its soname, so no search finds it.
add_library(tenure_stub_object OBJECT stub.c)
# Snapshots of LLVM end in "git", and AMD's compilers are such snapshots.
foreach(version 14 15 16 17 18 19 20 21 22 23 19.0git 20.0git 21.0git 22.0git 23.0git)
  if(version STREQUAL 14)
    set(soname libomptarget.so)
  elseif(version MATCHES git OR version LESS 18)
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
