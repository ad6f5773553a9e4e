#include "sim/core/past.h"

#include <algorithm>

namespace tenure::sim {

bool Past::contains(uint64_t work) const {
  return work < end_ && !std::ranges::binary_search(missing_, work);
}

void Past::add(uint64_t work) {
  extend_to(work + 1);
  std::erase(missing_, work);
}

void Past::join(const Past& other) {
  std::erase_if(missing_, [&](uint64_t work) { return other.contains(work); });
  for (const uint64_t work : other.missing_)
    if (work >= end_)
      missing_.push_back(work);
  end_ = std::max(end_, other.end_);
}

void Past::extend_to(uint64_t end) {
  for (end_ = std::max(end_, end - std::min<uint64_t>(end, kMostMissing)); end_ < end; ++end_)
    missing_.push_back(end_);
  if (missing_.size() > kMostMissing)
    missing_.erase(missing_.begin(), missing_.end() - kMostMissing);
}

}  // namespace tenure::sim
