// Where the stream of events gets devices' own times. With no listener, streams are not wrapped.

#pragma once

#include <memory>

#include "common/device/backend.h"
#include "common/events/events.h"

namespace tenure {

class Device;

/// A stream that does what `stream` does. While someone wants times, it tells of each operation
/// once that has finished.
std::unique_ptr<backend::Stream> with_timing(std::unique_ptr<backend::Stream> stream,
                                             Device& device);

/// An activity that starts now, for the operation that this thread is queueing.
events::Activity begin_activity(events::Work work, uint64_t bytes);

/// For what the calling thread has itself done for `device`.
void finish_on_this_thread(const Device& device, events::Activity activity);

}  // namespace tenure
