#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace tenure::sim {

/// A set of kernels and transfers that something is ordered after. A checker numbers them as they
/// start; a driver only passes sets along its streams, events and signals, and joins them.
/// Without a checker all are empty, and cost nothing to copy.
class Past {
 public:
  bool contains(uint64_t work) const;
  /// All work below this number is in the set.
  uint64_t first_missing() const { return missing_.empty() ? end_ : missing_.front(); }

  void add(uint64_t work);
  void join(const Past& other);

 private:
  /// Work that stays unordered for longer counts as ordered, which can only hide a race.
  static constexpr size_t kMostMissing = 64;

  void extend_to(uint64_t end);

  uint64_t end_ = 0;
  std::vector<uint64_t> missing_;  ///< Below end_, ascending.
};

}  // namespace tenure::sim
