#pragma once

#include <array>

#include "sim/core/memory.h"

namespace tenure::sim {

/// A run of device addresses that may be touched, and where their bytes are.
struct Window {
  Address base = 0;
  uint64_t size = 0;
  std::byte* data = nullptr;

  bool holds(Address address, uint64_t bytes) const {
    return address - base < size && bytes <= size - (address - base);
  }
  std::byte* at(Address address) const { return data + (address - base); }

  /// What an access may use of this, or an empty window. Compilers make an atomic update of a byte
  /// or two from a load and updates of their aligned word, so those may reach past the ends.
  Window open_to(Address address, uint64_t bytes, Access access) const {
    if (holds(address, bytes)) [[likely]]
      return *this;
    const bool is_word = bytes == 4 && address % 4 == 0 && access != Access::kWrite;
    const bool overlaps = size != 0 && address < base + size && address + bytes > base;
    return is_word && overlaps ? Window{address, bytes, data + static_cast<int64_t>(address - base)}
                               : Window{};
  }
};

/// One worker's checked view of memory from one device. It takes no lock for the allocations that
/// it met last, and notices at once when one of them is freed. It keeps their storage alive, so it
/// should last no longer than a kernel.
class MemoryView {
 public:
  MemoryView(const Memory& memory, int device) : memory_(memory), device_(device) {}

  /// All that may be touched around the access, or an empty window if the access is wrong. To be
  /// quick, ask for one lane and test the others against the answer. The window is valid until
  /// the next call.
  Window window(Address address, uint64_t bytes, Access access) {
    uint8_t& likely = likely_entries_[(address >> 20) % likely_entries_.size()];
    for (size_t tried = 0; tried < kEntries; ++tried, likely = (likely + 1) % kEntries)
      if (const Entry& entry = entries_[likely]; address - entry.base < entry.bytes) [[likely]]
        return checked(*entry.allocation, address, bytes, access);
    return look_up(address, bytes, access);
  }

  /// Null if the access is wrong.
  std::byte* translate(Address address, uint64_t bytes, Access access) {
    const Window found = window(address, bytes, access);
    return found.size != 0 ? found.at(address) : nullptr;
  }

  Mistake explain(Address address, uint64_t bytes, Access access) const {
    return memory_.explain_access(device_, address, bytes, access);
  }

 private:
  struct Entry {
    Address base = 0;
    uint64_t bytes = 0;
    AllocationPtr allocation;
  };

  static Window usable_part(const Allocation& allocation) {
    const Address base = allocation.usable_base();
    return {base, allocation.usable.load(std::memory_order_relaxed), allocation.at(base)};
  }
  Window checked(const Allocation& allocation, Address address, uint64_t bytes, Access access) {
    const Window all = usable_part(allocation);
    if (all.holds(address, bytes) && (access == Access::kRead || allocation.writable)) [[likely]]
      return all;
    return look_up(address, bytes, access);
  }
  Window look_up(Address address, uint64_t bytes, Access access);

  const Memory& memory_;
  int device_;
  static constexpr size_t kEntries = 32;
  std::array<Entry, kEntries> entries_;
  /// Where an address was last found, by its mebibyte. Allocations lie at least that far apart.
  std::array<uint8_t, 256> likely_entries_{};
  size_t next_entry_ = 0;
  Window host_pages_;  ///< With unified memory, the last that were found to be mapped.
};

}  // namespace tenure::sim
