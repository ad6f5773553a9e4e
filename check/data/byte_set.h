#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <utility>

namespace tenure::check {

/// A set of offsets, with one bit for each. It starts empty, and has room for a word past its size.
/// Copies share their bits. Thread-safe.
class ByteSet {
 public:
  explicit ByteSet(uint64_t size);

  void insert(uint64_t begin, uint64_t end);
  void erase(uint64_t begin, uint64_t end);

  /// The first offset of the range that is in the set, or is not, or else `end`.
  uint64_t first_present(uint64_t begin, uint64_t end) const { return find(begin, end, 0); }
  uint64_t first_absent(uint64_t begin, uint64_t end) const { return find(begin, end, ~0ULL); }
  uint64_t count(uint64_t begin, uint64_t end) const;
  /// The range is not empty.
  bool has_all(uint64_t begin, uint64_t end) const {
    uint64_t absent = ~word(begin / 64) & ~uint64_t{0} << begin % 64;
    for (uint64_t index = begin / 64; index < (end - 1) / 64; absent = ~word(++index))
      if (absent != 0)
        return false;
    return absent << -end % 64 == 0;
  }
  /// Calls `visit(begin, end)` for each run of the range that is in the set.
  template <class Visit>
  void for_each_run(uint64_t begin, uint64_t end, const Visit& visit) const {
    while ((begin = first_present(begin, end)) < end) {
      const uint64_t run_end = first_absent(begin, end);
      visit(std::exchange(begin, run_end), run_end);
    }
  }
  bool has_none(uint64_t begin, uint64_t end) const { return first_present(begin, end) == end; }

 private:
  uint64_t word(uint64_t index) const {
    return std::atomic_ref(words_.get()[index]).load(std::memory_order_relaxed);
  }
  uint64_t find(uint64_t begin, uint64_t end, uint64_t flip) const;

  std::shared_ptr<uint64_t[]> words_;
};

}  // namespace tenure::check
