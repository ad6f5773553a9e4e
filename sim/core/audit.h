#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

namespace tenure::sim {

/// A software GPU's own count of what its caller did. Thread-safe.
class Audit {
 public:
  using Counter = std::atomic<int64_t>;

  /// `function` lives for ever, as __func__ does. The result numbers all calls from one. It takes
  /// no lock, so that it orders nothing between the caller's threads and hides none of their races.
  uint64_t count_call(const char* function);
  /// Of warps, whatever the number of their active lanes.
  void count_instructions(int64_t count) {
    instructions_.fetch_add(count, std::memory_order_relaxed);
  }
  void count_kernel() { kernels_.fetch_add(1, std::memory_order_relaxed); }

  /// How many handles of a kind are alive. A kind is in the report once it has been asked for.
  Counter& live(std::string_view kind);

  /// Records and prints a breach of the vendor's rules.
  void violation(std::string text);
  std::vector<std::string> violations() const;

  /// One line of JSON, with its newline. `costs` is JSON too, or empty.
  std::string report(std::string_view driver, std::string_view costs = "") const;

 private:
  struct CallCount {
    std::atomic<const char*> function = nullptr;
    Counter count = 0;
  };

  /// A hash table with more slots than a driver has functions.
  std::array<CallCount, 509> calls_;
  std::atomic<uint64_t> total_calls_ = 0;
  Counter kernels_ = 0;
  Counter instructions_ = 0;

  mutable std::mutex mutex_;
  std::map<std::string, Counter, std::less<>> live_;
  std::vector<std::string> violations_;
};

}  // namespace tenure::sim
