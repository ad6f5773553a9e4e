#pragma once

#include <array>
#include <atomic>
#include <cstdint>

namespace tenure {

inline uint32_t hash_of(uint64_t address) {
  constexpr uint64_t kGoldenRatio = 0x9e37'79b9'7f4a'7c15;
  return address * kGoldenRatio >> 32;
}

/// Guesses which object has an address, to save a search of the table that owns them. It keeps one
/// guess for each hash, so the caller checks it. Any thread may use it, without a lock.
template <class T>
class AddressHints {
 public:
  /// May be null.
  T* guess(uint64_t address) const {
    return slots_[index(address)].load(std::memory_order_acquire);
  }
  void set(uint64_t address, T* object) {
    slots_[index(address)].store(object, std::memory_order_release);
  }

 private:
  static constexpr unsigned kBits = 8;
  static uint64_t index(uint64_t address) { return hash_of(address) >> (32 - kBits); }

  std::array<std::atomic<T*>, 1U << kBits> slots_{};
};

}  // namespace tenure
