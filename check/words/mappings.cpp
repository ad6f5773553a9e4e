#include "check/words/mappings.h"

#include <fmt/core.h>

#include "check/words/advice.h"
#include "check/words/cuda_advice.h"
#include "common/base/fortran_names.h"
#include "common/base/source_text.h"
#include "common/base/text.h"
#include "tenure/memory_checker.h"

namespace tenure::check {
namespace {

std::string text_of(const char* text) {
  return text == nullptr || std::string_view(text) == "unknown" ? "" : text;
}

}  // namespace

Clause::Clause(const tenure_data_event& event)
    : item(fortran_name_of(text_of(event.variable))),
      construct(text_of(event.construct)),
      place{text_of(event.file), static_cast<int>(event.line), static_cast<int>(event.column)},
      copies_to((event.clauses & TENURE_CLAUSE_TO) != 0),
      copies_from((event.clauses & TENURE_CLAUSE_FROM) != 0),
      is_implicit((event.clauses & TENURE_CLAUSE_IMPLICIT) != 0),
      overwrites(copies_to && event.action != TENURE_DATA_UNMAPPED) {}

Clause::Clause(const char* call, SourceFrame place) : construct(call), place(std::move(place)) {}

std::string Clause::spelled(std::string_view map_type) const {
  return fmt::format("map({}: {})", map_type, item.empty() ? "..." : item);
}

std::string Clause::spelled_update(std::string_view direction) const {
  return fmt::format("`#pragma omp target update {}({})`", direction, item.empty() ? "..." : item);
}

// The compiler makes an entry and an exit of `target data`.
std::string Clause::directive() const {
  return line_mentions(place, "target data") ? "target data" : construct;
}

std::string Clause::describe(std::string_view verb) const {
  const std::string name = directive();
  const char* const neither = name == "target exit data" ? "release" : "alloc";
  const char* const map_type =
      copies_to ? (copies_from ? "tofrom" : "to") : (copies_from ? "from" : neither);
  return fmt::format("{} {} it {}with {}", name.empty() ? "a construct" : fmt::format("`{}`", name),
                     verb, is_implicit ? "implicitly, as " : "", spelled(map_type));
}

MappedData::MappedData(const tenure_data_event& event, Origin origin)
    : origin(origin),
      clause(event),
      device(event.device),
      bytes(event.bytes),
      host(event.host),
      host_base(event.host_base != 0 ? event.host_base : event.host),
      // A region's own maps are as fresh as they can be.
      mirrors_host(host != 0 && clause.construct != "target") {}

std::string MappedData::variable() const {
  if (clause.is_of_cuda() && provenance)
    return name_of_cuda_allocation(*provenance);
  return clause.item.empty() && provenance ? provenance->label().name : variable_of(clause.item);
}

std::string MappedData::name_at(Address address, uint32_t element_bytes) const {
  if (shape && !shape->dimensions.empty())
    return shape->element_at(host + (address - device));
  std::string name = variable();
  const bool is_section = clause.item.empty() ? bytes > sizeof(double) : name != clause.item;
  // The base of a member's section is that of its structure.
  const bool has_base = is_section && name.find_first_of(".>") == std::string::npos;
  const uint64_t header_bytes = provenance ? provenance->label().header_bytes : 0;
  const auto offset =
      static_cast<int64_t>(address - device - header_bytes + (has_base ? host - host_base : 0));
  if (name.empty())
    return fmt::format("byte {} of the {} {}", offset, format_size(bytes),
                       origin != Origin::kAllocation ? "that were mapped"
                       : clause.is_of_cuda()         ? "from " + clause.construct
                                                     : "from omp_target_alloc");
  if (!is_section && offset == 0 && (bytes == element_bytes || bytes <= 8))
    return name;
  if (element_bytes == 0 || offset % element_bytes != 0)
    return fmt::format("byte {} of {}", offset, name);
  if (is_fortran_file(clause.place.file))
    return fmt::format("element {} of {}", (address - device) / element_bytes + 1,
                       clause.item.empty() ? name : clause.item);
  if (clause.item.find("][") != std::string::npos)
    return fmt::format("element {} of {}", offset / element_bytes, name);
  return fmt::format("{}[{}]", name, offset / element_bytes);
}

void MappedData::explain_in(Finding& finding) const {
  finding.variable = variable();
  finding.mapped_at = clause.place;
  if (origin == Origin::kMap)
    finding.notes.push_back({clause.describe("maps"), clause.place});
  else if (origin == Origin::kDeclaration && !clause.is_of_cuda())
    finding.notes.push_back({"`declare target` gives the device a copy of its own"});
  if (provenance)
    provenance->explain_in(finding);
}

void Mappings::add(MappingPtr mapping) {
  const std::lock_guard lock(mutex_);
  live_[mapping->device] = std::move(mapping);
}

MappingPtr Mappings::end(const tenure_data_event& event) {
  const std::lock_guard lock(mutex_);
  const auto node = live_.extract(event.device);
  if (!node)
    return nullptr;
  ended_.push_front({node.mapped(), Clause(event)});
  if (ended_.size() > kMostEnded)
    ended_.pop_back();
  return node.mapped();
}

Mappings::Stretch Mappings::around(Address address) const {
  const std::lock_guard lock(mutex_);
  const auto after = live_.upper_bound(address);
  Stretch stretch{0, after != live_.end() ? after->first : UINT64_MAX};
  if (after != live_.begin()) {
    const MappingPtr& before = std::prev(after)->second;
    stretch.begin = before->device + before->bytes;
    if (address < stretch.begin)
      return {before->device, stretch.begin, before};
  }
  return stretch;
}

MappingPtr Mappings::nearest(Address address) const {
  constexpr uint64_t kFarthest = 1 << 20;
  const Stretch gap = around(address);
  if (gap.mapping)
    return gap.mapping;
  // Overruns are far commoner than underruns.
  const bool is_underrun = gap.end - address < (address - gap.begin) / 16;
  if ((is_underrun ? gap.end - address : address - gap.begin) > kFarthest)
    return nullptr;
  return around(is_underrun ? gap.end : gap.begin - 1).mapping;
}

std::optional<Mappings::Ended> Mappings::ended_at(Address address) const {
  const std::lock_guard lock(mutex_);
  for (const Ended& ended : ended_) {
    const MappedData& mapping = *ended.mapping;
    if (address - mapping.device < mapping.bytes ||
        (mapping.host != 0 && address - mapping.host < mapping.bytes))
      return ended;
  }
  return std::nullopt;
}

std::vector<MappingPtr> Mappings::snapshot() const {
  const std::lock_guard lock(mutex_);
  std::vector<MappingPtr> all;
  all.reserve(live_.size());
  for (const auto& [address, mapping] : live_)
    all.push_back(mapping);
  return all;
}

}  // namespace tenure::check
