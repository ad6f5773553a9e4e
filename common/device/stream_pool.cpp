#include "common/device/stream_pool.h"

#include <mutex>

#include "common/device/device.h"

namespace tenure {

Result<Stream*> StreamPool::create() {
  auto native = TENURE_TRY(
      in_context(device_.context().create_stream(), "creating a stream on {}", device_.label()));
  auto stream = std::make_unique<Stream>(device_, std::move(native));
  TENURE_TRACE(kStream, "created stream {} on {}", DeviceAddress(stream->native_handle()),
               device_.label());

  const std::lock_guard guard(lock_);
  std::unique_ptr<Stream>& owner = streams_[stream->native_handle()];
  owner = std::move(stream);
  hints_.set(reinterpret_cast<uintptr_t>(owner->native_handle()), owner.get());
  return owner.get();
}

Status StreamPool::reserve(size_t count) {
  for (size_t made = 0; made < count; ++made)
    release(*TENURE_TRY(create()));
  return {};
}

Result<Stream*> StreamPool::acquire() {
  if (const std::lock_guard guard(lock_); !idle_.empty()) {
    Stream* stream = idle_.back();
    idle_.pop_back();
    return stream;
  }
  return create();
}

void StreamPool::release(Stream& stream) {
  const std::lock_guard guard(lock_);
  idle_.push_back(&stream);
}

Stream* StreamPool::search(void* native_handle) {
  const std::lock_guard guard(lock_);
  const auto found = streams_.find(native_handle);
  return found != streams_.end() ? found->second.get() : nullptr;
}

size_t StreamPool::lent_count() {
  const std::lock_guard guard(lock_);
  return streams_.size() - idle_.size();
}

}  // namespace tenure
