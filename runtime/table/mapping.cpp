#include "runtime/table/mapping.h"

namespace tenure::runtime {

bool Attachments::set(HostAddress pointer, DeviceAddress target) {
  const auto next = targets_.lower_bound(pointer);
  if (next != targets_.end() && next->first == pointer)
    return std::exchange(next->second, target) != target;
  if (spare_.empty()) {
    targets_.emplace_hint(next, pointer, target);
    return true;
  }
  spare_.back().key() = pointer;
  spare_.back().mapped() = target;
  targets_.insert(next, std::move(spare_.back()));
  spare_.pop_back();
  return true;
}

void Attachments::clear() {
  constexpr size_t kMostSpareNodes = 64;
  while (!targets_.empty() && spare_.size() < kMostSpareNodes)
    spare_.push_back(targets_.extract(targets_.begin()));
  targets_.clear();
}

Mapping::~Mapping() = default;

void MappingPool::add_one() { give(std::make_unique<Mapping>()); }

}  // namespace tenure::runtime
