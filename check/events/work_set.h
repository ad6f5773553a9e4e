#pragma once

// Sets of kernels, copies or constructs that something is ordered after.
//
// Work is dealt out to chains, within which each piece follows the one before. A set that holds a
// piece holds all that came before it, so the set is one length for each chain: a vector clock that
// is only as wide as the most work that was ever unordered at one time.

#include <algorithm>
#include <cstdint>
#include <vector>

namespace tenure::check {

struct WorkId {
  uint32_t chain = 0;
  uint64_t place = 0;  ///< From one.

  bool operator==(const WorkId&) const = default;
};

class WorkSet {
 public:
  bool contains(WorkId work) const {
    return work.chain < lengths_.size() && work.place <= lengths_[work.chain];
  }

  void add(WorkId work) {
    lengths_.resize(std::max<size_t>(lengths_.size(), work.chain + 1));
    lengths_[work.chain] = std::max(lengths_[work.chain], work.place);
  }

  void join(const WorkSet& other) {
    lengths_.resize(std::max(lengths_.size(), other.lengths_.size()));
    for (size_t chain = 0; chain < other.lengths_.size(); ++chain)
      lengths_[chain] = std::max(lengths_[chain], other.lengths_[chain]);
  }

 private:
  std::vector<uint64_t> lengths_;
};

/// Gives work its ids.
class WorkChains {
 public:
  WorkId add_after(const WorkSet& after) {
    uint32_t chain = 0;
    while (chain < lengths_.size() && !after.contains({chain, lengths_[chain]}))
      ++chain;
    if (chain == lengths_.size())
      lengths_.push_back(0);
    return {chain, ++lengths_[chain]};
  }

 private:
  std::vector<uint64_t> lengths_;
};

}  // namespace tenure::check
