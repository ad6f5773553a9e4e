#include "runtime/table/mapping.h"

#include "common/base/source_text.h"

namespace tenure::runtime {

void Mapping::announce_fill(Event& arrival) {
  arrival_ = &arrival;
  fill_.store(Fill::kQueued, std::memory_order_release);
}

void Mapping::finish_fill() {
  if (fill_.load(std::memory_order_relaxed) == Fill::kFilling) {
    fill_.store(Fill::kReady, std::memory_order_release);
    return;
  }
  fill_ = Fill::kReady;
  for (Backoff backoff; arrival_readers_ > 0;)
    backoff.pause();
}

void Mapping::await_pointers() const {
  for (Backoff backoff; unwritten_pointers_ > 0;)
    backoff.pause();
}

bool Mapping::attach(HostAddress pointer, DeviceAddress target) {
  if (!attachments_)
    attachments_ = std::make_unique<Attachments>();
  has_attachments_.store(true, std::memory_order_relaxed);
  auto& [targets, spare_nodes] = *attachments_;
  if (!spare_nodes.empty() && !targets.contains(pointer)) {
    spare_nodes.back().key() = pointer;
    targets.insert(std::move(spare_nodes.back())).position->second = {};
    spare_nodes.pop_back();
  }
  return std::exchange(targets[pointer], target) != target;
}

void Mapping::clear_attachments() {
  constexpr size_t kMostSpareNodes = 64;
  auto& [targets, spare_nodes] = *attachments_;
  while (!targets.empty() && spare_nodes.size() < kMostSpareNodes)
    spare_nodes.push_back(targets.extract(targets.begin()));
  targets.clear();
  has_attachments_.store(false, std::memory_order_relaxed);
}

std::string describe(const Mapping& mapping) {
  const std::string what = describe_item(mapping.origin().name, mapping.host());
  if (mapping.kind() == Mapping::Kind::kDeclared)
    return what + ", which is declared for the target";
  if (mapping.kind() == Mapping::Kind::kAssociated)
    return what + ", which omp_target_associate_ptr mapped";
  const std::string location = location_of(mapping.origin().construct);
  return fmt::format("{}, which was mapped {}", what,
                     location.empty() ? "earlier" : "at " + location);
}

}  // namespace tenure::runtime
