#pragma once

#include <utility>
#include <vector>

#include "common/base/address_hints.h"
#include "common/base/error.h"
#include "common/base/host_range.h"

namespace tenure::runtime {

/// What one thread has looked up for addresses in libraries, so that it finds it again without a
/// lock. It forgets everything when `generation` changes, as it does when a library is closed.
template <class Value>
class AddressCache {
 public:
  /// The first time, it keeps the Result of `look_up()`. `address` is not 0.
  template <class LookUp>
  Result<Value> find(HostAddress address, int device, uint64_t generation, LookUp look_up) {
    if (const Slot& slot = slot_for(address, device);
        slot.address != 0 && generation == generation_)
      return slot.value;
    return add({address, device, TENURE_TRY(look_up())}, generation);
  }

 private:
  struct Slot {
    HostAddress address = 0;
    int device = 0;
    Value value{};
  };

  Value add(const Slot& added, uint64_t generation) {
    if (generation != generation_)
      *this = {};
    generation_ = generation;
    if (++used_ * 2 > slots_.size())
      for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(slots_.size() * 2)))
        if (slot.address != 0)
          slot_for(slot.address, slot.device) = slot;
    return (slot_for(added.address, added.device) = added).value;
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
