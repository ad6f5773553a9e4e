#include "runtime/mapping/copy_faults.h"

#include "common/base/source_text.h"

namespace tenure::runtime {
namespace {

bool may_touch(const Item& item, HostAddress address) {
  // A copy may touch its whole cache line first.
  return !item.type.any(MapType::kLiteral | MapType::kStrided) &&
         item.type.any(MapType::kTo | MapType::kFrom) && !item.range.empty() &&
         Range{item.range.begin & -kCacheLine, item.range.end}.contains(address);
}

std::optional<std::string> explain(const Execution& run, HostAddress address) {
  const size_t listed = run.items.size();
  for (size_t index = 0; index < listed + run.request.clauses.count; ++index) {
    const Item item = index < listed ? run.items[index] : Item(run.request.clauses, index - listed);
    if (may_touch(item, address))
      return fmt::format(
          "{} cannot copy {}: {}", run.request.describe(), describe_item(item.name, item.range),
          item.object() == 0 ? "the pointer is null"
                             : fmt::format("the host's memory at {:#x} is missing or protected; "
                                           "compare the length with what was allocated",
                                           address));
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> Copying::explain_fault(HostAddress address, bool is_fatal) {
  if (own_ != nullptr)
    return CallInProgress::innermost->is_in_kernel ? std::nullopt : explain(*own_, address);
  for (const Execution* run : all_)
    if (auto text = run != nullptr && is_fatal ? explain(*run, address) : std::nullopt)
      return text;
  return std::nullopt;
}

}  // namespace tenure::runtime
