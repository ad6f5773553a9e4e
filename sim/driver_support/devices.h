#pragma once

// How both driver libraries let the environment shape their devices.

#include <cstddef>
#include <vector>

namespace tenure::sim {

/// Those of `count` devices that a vendor's `variable` selects, in its order. As in the real
/// drivers, the list ends at the first entry that is not a new device's number.
std::vector<size_t> visible_devices(const char* variable, size_t count);

/// The multiprocessors or compute units that a device claims, which decide default grids.
int compute_units_or(int of_the_hardware);

}  // namespace tenure::sim
