#include "check/data/faults.h"

#include <fmt/core.h>

#include <cstring>

#include "check/data/contents.h"
#include "common/base/text.h"

namespace tenure::check {
namespace {

/// How far from a pointer an access through it is taken to lie.
constexpr uint64_t kReach = uint64_t{1} << 26;

uint32_t element_bytes_of(const MappedData& mapping, const AddressSpace& memory) {
  const std::optional<Allocation> allocation = memory.find(mapping.device);
  return allocation && *allocation->state
             ? static_cast<const Contents*>(allocation->state->get())->element_bytes()
             : 0;
}

void name_ended_mapping(Finding& finding, const Mappings::Ended& ended) {
  const MappedData& mapping = *ended.mapping;
  mapping.explain_in(finding);
  if (mapping.origin == MappedData::Origin::kAllocation)
    return;
  finding.kind = FindingKind::kUseAfterUnmap;
  finding.headline =
      fmt::format("{} is used after its mapping has ended: {}",
                  finding.variable.empty() ? "data" : finding.variable, finding.headline);
  finding.other_location = ended.clause.place;
  if (ended.clause.place.line != mapping.clause.place.line)
    finding.notes.push_back({ended.clause.describe("unmaps"), ended.clause.place});
  finding.advice =
      "keep it mapped until its last use, nowait regions included; a device pointer "
      "is valid only while its mapping lasts";
}

void name_stray_pointer(Finding& finding, const Clause& clause) {
  const std::string name = clause.item.substr(0, clause.item.find('['));
  if (name.empty())
    return;
  finding.variable = name;
  finding.notes.push_back(
      {fmt::format("the region is given {}, which points to nothing that is mapped", name),
       clause.place});
  finding.advice = fmt::format(
      "map the data that it points to, as in map({}[0:n]), where n is 1 for a single structure",
      name);
}

/// Looks in small mappings, as structures are, for the pointer that was followed.
void name_member_pointer(Finding& finding, Address address, const AddressSpace& memory,
                         const Mappings& mappings) {
  constexpr uint64_t kLargestStructure = 4096;
  MappingPtr holder;
  uint64_t distance = kReach;
  uint64_t offset = 0;
  for (const MappingPtr& mapping : mappings.snapshot()) {
    const std::optional<Allocation> allocation =
        mapping->bytes <= kLargestStructure ? memory.find(mapping->device) : std::nullopt;
    if (!allocation || !allocation->holds(mapping->device, mapping->bytes))
      continue;
    for (uint64_t at = 0, pointer = 0; at + sizeof pointer <= mapping->bytes;
         at += sizeof pointer) {
      std::memcpy(&pointer, allocation->data + (mapping->device - allocation->base + at),
                  sizeof pointer);
      if (address - pointer < distance)
        std::tie(holder, distance, offset) = std::tuple(mapping, address - pointer, at);
    }
  }
  if (!holder || holder->variable().empty())
    return;
  holder->explain_in(finding);
  finding.notes.push_back(
      {fmt::format("the pointer at byte {} of {} still has the host's address: a map copies a "
                   "pointer, and not what it points to",
                   offset, finding.variable)});
}

}  // namespace

void name_faulty_address(Finding& finding, Address address, const AddressSpace& memory,
                         const Mappings& mappings, std::span<const StrayPointer> strays) {
  if (finding.kind == FindingKind::kNullPointer) {
    if (strays.size() == 1)
      name_stray_pointer(finding, strays.front().clause);
    return;
  }
  if (address == 0)
    return;
  if (finding.kind == FindingKind::kHostMemory) {
    const auto stray = std::ranges::min_element(
        strays, {}, [&](const StrayPointer& pointer) { return address - pointer.value; });
    if (stray != strays.end() && address - stray->value < kReach)
      name_stray_pointer(finding, stray->clause);
    else
      name_member_pointer(finding, address, memory, mappings);
    return;
  }
  if (const std::optional<Mappings::Ended> ended = mappings.ended_at(address))
    return name_ended_mapping(finding, *ended);
  const MappingPtr mapping = mappings.nearest(address);
  if (!mapping)
    return;
  mapping->explain_in(finding);
  if (finding.kind == FindingKind::kOutOfBounds && !finding.variable.empty())
    finding.headline = fmt::format(
        "{} lies outside the {} of {}{}: {}",
        mapping->name_at(address, element_bytes_of(*mapping, memory)), format_size(mapping->bytes),
        finding.variable, mapping->clause.is_of_cuda() ? "" : " that are mapped", finding.headline);
}

}  // namespace tenure::check
