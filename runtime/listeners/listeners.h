// The runtime's listeners to the stream of events. Each subscribes only if it is wanted.

#pragma once

#include <string_view>

#include "runtime/table/data_environment.h"

namespace tenure::runtime {

/// Comes before each device of `driver` is opened.
void start_listeners(Target target, const backend::Driver& driver);

/// LIBOMPTARGET_INFO, as the mask now is.
void listen_for_info();
/// A driver's checker: see tenure/memory_checker.h.
void listen_for_checker(Target target, const backend::Driver& driver);
/// TENURE_TRANSFERS.
void listen_for_transfers();
/// Asks libomp, once, whether it has an OMPT tool, and if so listens for it. This starts libomp.
void listen_for_tool();

/// For LIBOMPTARGET_INFO. `occasion` is such as "on request".
void print_table(DataEnvironment& environment, std::string_view occasion);

}  // namespace tenure::runtime
