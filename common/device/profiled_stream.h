#pragma once

// Where the profile's activities come from. With no profile, streams are not wrapped at all.

#include <memory>
#include <string>

#include "common/device/backend.h"
#include "common/process/profile.h"

namespace tenure {

class Device;

/// A stream that does what `stream` does, and records each operation once it has finished.
std::unique_ptr<backend::Stream> with_profile(std::unique_ptr<backend::Stream> stream,
                                              Device& device);

/// For what the calling thread did for `device`, from `start` until now.
void record_on_this_thread(const Device& device, const profile::Activity& activity,
                           profile::Clock::time_point start);

}  // namespace tenure
