#pragma once

// The host's variables and blocks of the heap.

#include <array>
#include <map>
#include <optional>

#include "check/host/block_starts.h"
#include "check/host/call_stack.h"
#include "common/base/host_range.h"
#include "common/base/spin_lock.h"

namespace tenure::check {

struct Block {
  enum class Kind : uint8_t { kHeap, kGlobal, kLocal, kOfVariableLength };

  Range range;
  Kind kind = Kind::kHeap;
  /// The checks have looked it up, so they are told of its end.
  bool is_watched = false;
  /// A variable's. It lies in the program's image.
  std::string_view name;
  /// Of its allocation. It may be empty.
  CallStack stack;
};

/// All but the locals of fixed size, which their stack frames describe. Thread-safe.
class Blocks {
 public:
  /// The calling thread has just allocated it.
  void allocate(Range range);
  /// Forgets the block of the heap that begins there. The result is unset unless it was watched.
  std::optional<Block> release(HostAddress address);

  void add(Block block);
  /// Removes one that begins in the range.
  std::optional<Block> take(Range range);
  /// The one that holds `address`, which is watched from now on.
  std::optional<Block> find(HostAddress address);

  /// Held across a fork, while the forking thread goes on using this.
  void begin_fork();
  void end_fork();

 private:
  /// In `starts_`, a block that is in `blocks_`. Most are small and have no call stack, and are
  /// only there, by their size.
  static constexpr uint8_t kListed = 0xFF;

  std::unique_lock<SpinLock> lock();
  /// Only findings' words depend on it.
  bool wants_call_stack(size_t bytes);
  void list_small_block_at(HostAddress address);

  static BlockStarts starts_;
  SpinLock lock_;
  std::map<HostAddress, Block> blocks_;
  /// By a hash of the size.
  std::array<std::atomic<uint8_t>, 1024> stacks_taken_{};
};

/// The local variable of a checking build that holds `address`, if it is in scope.
std::optional<Block> find_local_variable(HostAddress address);

}  // namespace tenure::check
