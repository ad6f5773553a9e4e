#pragma once

#include <utility>
#include <vector>

#include "common/base/address_hash.h"
#include "common/base/host_range.h"

namespace tenure::runtime {

/// What one thread has looked up for addresses in libraries, so that it finds it again without a
/// lock. It forgets everything when `generation` changes, as it does when a library is closed.
template <class Value>
class AddressCache {
 public:
  /// Null if it is not there. `address` is not 0.
  const Value* find(HostAddress address, int device, uint64_t generation) {
    if (generation != generation_) [[unlikely]]
      restart(generation);
    const Slot& slot = slot_for(address, device);
    return slot.address != 0 ? &slot.value : nullptr;
  }

  [[gnu::cold, gnu::noinline]] const Value* add(HostAddress address, int device, Value value) {
    if (++used_ * 2 > slots_.size()) {
      const std::vector<Slot> old = std::exchange(slots_, std::vector<Slot>(slots_.size() * 2));
      for (const Slot& slot : old)
        if (slot.address != 0)
          slot_for(slot.address, slot.device) = slot;
    }
    return &(slot_for(address, device) = {address, device, value}).value;
  }

 private:
  struct Slot {
    HostAddress address = 0;
    int device = 0;
    Value value{};
  };

  [[gnu::cold, gnu::noinline]] void restart(uint64_t generation) {
    *this = {};
    generation_ = generation;
  }

  /// Open addressing, in a power of two of slots of which at most half are used.
  Slot& slot_for(HostAddress address, int device) {
    for (size_t index = hash_of(address) + device;; ++index) {
      Slot& slot = slots_[index & (slots_.size() - 1)];
      if ((slot.address == address && slot.device == device) || slot.address == 0)
        return slot;
    }
  }

  std::vector<Slot> slots_ = std::vector<Slot>(16);
  size_t used_ = 0;
  uint64_t generation_ = 0;
};

}  // namespace tenure::runtime
