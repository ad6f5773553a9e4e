#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "common/base/address_hash.h"
#include "runtime/addresses.h"

namespace tenure::runtime {

/// The kernels that one thread has launched, so that it finds them again without a lock.
class KernelCache {
 public:
  /// The plugin's kernel, or null. `generation` changes whenever a library is closed.
  void* find(HostAddress region, int device, uint64_t generation) {
    if (generation != generation_) [[unlikely]]
      restart(generation);
    return slot_for(region, device).kernel;
  }

  [[gnu::cold, gnu::noinline]] void add(HostAddress region, int device, void* kernel) {
    if (++used_ * 2 > slots_.size()) {
      const std::vector<Slot> old = std::exchange(slots_, std::vector<Slot>(slots_.size() * 2));
      for (const Slot& slot : old)
        if (slot.kernel != nullptr)
          slot_for(slot.region, slot.device) = slot;
    }
    slot_for(region, device) = {region, kernel, device};
  }

 private:
  struct Slot {
    HostAddress region = 0;
    void* kernel = nullptr;
    int device = 0;
  };

  [[gnu::cold, gnu::noinline]] void restart(uint64_t generation) {
    *this = {};
    generation_ = generation;
  }

  /// Open addressing, in a power of two of slots of which at most half are used.
  Slot& slot_for(HostAddress region, int device) {
    for (size_t index = hash_of(region) + device;; ++index) {
      Slot& slot = slots_[index & (slots_.size() - 1)];
      if ((slot.region == region && slot.device == device) || slot.kernel == nullptr)
        return slot;
    }
  }

  std::vector<Slot> slots_ = std::vector<Slot>(16);
  size_t used_ = 0;
  uint64_t generation_ = 0;
};

}  // namespace tenure::runtime
