tenure_layer(tenure_runtime_core
  SOURCES device_work.cpp devices.cpp idling.cpp interop.cpp place.cpp policy.cpp
    libraries/declared_variable.cpp libraries/descriptor.cpp libraries/device_image.cpp
    libraries/library.cpp libraries/registry.cpp libraries/requirements.cpp
    listeners/checker.cpp listeners/fingerprint.cpp listeners/info.cpp listeners/listeners.cpp
    listeners/transfer_row.cpp listeners/transfers.cpp
    mapping/arguments.cpp mapping/attach.cpp mapping/construct.cpp mapping/copies.cpp
    mapping/copy_faults.cpp mapping/entry.cpp mapping/exit.cpp mapping/host_bounds.cpp
    mapping/item.cpp mapping/narration.cpp mapping/request.cpp mapping/strided_section.cpp
    mapping/update.cpp mapping/workspace.cpp
    ompt/ompt.cpp ompt/trace.cpp
    table/data_environment.cpp table/mapping.cpp table/mapping_table.cpp
  USES tenure_check_data tenure_openmp)
target_include_directories(tenure_runtime_core SYSTEM PRIVATE ${xxhash_INCLUDE_DIRS})

tenure_shared_library(tenure_runtime
  FILE libtenure_runtime.so FOLDER runtime
  EXPORTS runtime.exports
  SOURCES entries/constructs.cpp entries/interop.cpp entries/kernel_language.cpp
    entries/registration.cpp entries/routines.cpp entries/waits.cpp
  USES tenure_runtime_core)

add_subdirectory(stubs)
