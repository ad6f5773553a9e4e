add_subdirectory(base)

# What exists once in a process, however many of our libraries are loaded. Its code comes from the
# layers that have PROCESS_WIDE sources.
tenure_shared_library(tenure_process FILE libtenure_process.so EXPORTS process.exports
  USES tenure_base)

add_subdirectory(os)
add_subdirectory(settings)
add_subdirectory(ownership)
add_subdirectory(events)
add_subdirectory(profile)
add_subdirectory(plugin_set)
add_subdirectory(dwarf)
add_subdirectory(image)
add_subdirectory(jit)
add_subdirectory(device)
add_subdirectory(rpc)
add_subdirectory(openmp)
add_subdirectory(rtl)
