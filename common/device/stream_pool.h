#pragma once

#include <memory>
#include <unordered_map>
#include <vector>

#include "common/base/address_hints.h"
#include "common/base/spin_lock.h"
#include "common/device/stream.h"

namespace tenure {

/// Owns a device's streams. They are made on demand and live as long as the device, so their number
/// is the most that the program has used at once, and any thread may wait for any. Thread-safe.
class StreamPool {
 public:
  explicit StreamPool(Device& device) : device_(device) {}

  /// Makes `count` idle streams ahead of need.
  Status reserve(size_t count);
  Result<Stream*> acquire();
  /// The stream may still have work; its next user queues behind that.
  void release(Stream& stream);
  /// Null if the handle is not of this pool.
  Stream* find(void* native_handle) {
    Stream* stream = hints_.guess(reinterpret_cast<uintptr_t>(native_handle));
    return stream != nullptr && stream->native_handle() == native_handle ? stream
                                                                         : search(native_handle);
  }
  size_t lent_count();

 private:
  Result<Stream*> create();
  Stream* search(void* native_handle);

  Device& device_;
  SpinLock lock_;
  std::unordered_map<void*, std::unique_ptr<Stream>> streams_;
  std::vector<Stream*> idle_;
  AddressHints<Stream> hints_;
};

}  // namespace tenure
