#pragma once

// How both driver libraries let the environment shape their devices.

#include <cstddef>
#include <vector>

namespace tenure::sim {

/// Those of `count` devices that a vendor's `variable` selects, in its order. As in the real
/// drivers, the list ends at the first entry that is not a new device's number.
std::vector<size_t> visible_devices(const char* variable, size_t count);

/// The version of the vendor's software that `variable` asks for, as 12040 for 12.4.
int claimed_version(const char* variable, int oldest, int by_default);

/// The multiprocessors or compute units that a device claims, which decide default grids.
int compute_units_or(int of_the_hardware);

}  // namespace tenure::sim
