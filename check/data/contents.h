#pragma once

#include <atomic>

#include "check/data/byte_set.h"
#include "check/words/subject.h"

namespace tenure::check {

/// What is known of the values in one allocation, or in a team's shared memory. Ranges are of
/// offsets. Thread-safe.
class Contents : public Storage {
 public:
  enum class Start { kUnset, kSet };
  Contents(Address base, uint64_t bytes, std::byte* data, Start start);

  // A kernel does these.
  void read(uint64_t begin, uint64_t end) { unread.erase(begin, end); }
  /// Call it before the values are stored.
  void write(uint64_t begin, uint64_t end) {
    if (!has_results.load(std::memory_order_relaxed))
      has_results = true;
    written.insert(begin, end);
    unread.insert(begin, end);
    ahead_of_host.insert(begin, end);
    if (has_outdated.load(std::memory_order_relaxed)) [[unlikely]]
      outdated.erase(begin, end);
  }

  /// A copy has fetched or replaced what kernels wrote there.
  void transfer(uint64_t begin, uint64_t end);
  /// For a copy or a fill. `from` is null if all of the source is set.
  void copy_set_bytes(uint64_t offset, const Contents* from, uint64_t from_offset, uint64_t count);
  void set_outdated(uint64_t begin, uint64_t end, bool is_outdated);
  /// The bytes have become a new variable.
  void renew(uint64_t begin, uint64_t end);

  std::byte* const data;

  /// If so, all its writers are seen, and `set_bytes` is kept.
  const bool can_be_unset;
  /// False only if every byte that the program may touch is set.
  std::atomic<bool> may_be_unset;
  ByteSet set_bytes;
  /// Unset bytes were copied in by a kernel, as the padding of a structure is.
  std::atomic<bool> holds_copied_gaps = false;

  // These are kept only for mapped data.
  std::atomic<bool> has_results = false;
  /// By a kernel, since they were last copied.
  ByteSet written;
  /// Those of them that no kernel has read since.
  ByteSet unread;
  /// Those of them that the host has not written since, as far as it is seen.
  ByteSet ahead_of_host;
  /// Sent by a host that had never fetched a kernel's results there.
  ByteSet outdated;
  std::atomic<bool> has_outdated = false;
};

}  // namespace tenure::check
