#pragma once

// Changes of text that bridge the gaps between flang 22's passes for CUDA Fortran.

#include <string>
#include <string_view>

namespace tenure::fc {

/// For FIR. The pass that lowers it knows neither the GPU dialect's functions nor NVVM's
/// operations.
std::string as_plain_functions(std::string_view fir);

struct HostAndDevice {
  std::string host;
  std::string device;
};
HostAndDevice part_host_and_device(std::string_view mlir);

/// For the host's IR. flang allocates a descriptor for each array of each launch, and never frees
/// it. None outlives its procedure, and a launch takes a copy of one that is on the stack.
std::string with_descriptors_on_stack(std::string_view ir);

}  // namespace tenure::fc
