#include "sim/checks/stale.h"

#include <fmt/core.h>

#include <cstring>

#include "common/base/host_pages.h"
#include "sim/checks/zeroed_array.h"
#include "sim/core/memory.h"

namespace tenure::sim::checks {
namespace {

using Verdict = Target::Verdict;
constexpr uint64_t kPiece = 1024;

// The host's threads and other workers may be writing what these read.

[[gnu::no_sanitize("thread", "address")]] bool differ(const std::byte* a, const std::byte* b,
                                                      uint64_t bytes) {
  uint64_t difference = 0;
  uint64_t at = 0;
  for (uint64_t x = 0, y = 0; at + sizeof x <= bytes; at += sizeof x) {
    __builtin_memcpy(&x, a + at, sizeof x);
    __builtin_memcpy(&y, b + at, sizeof y);
    difference |= x ^ y;
  }
  for (; at < bytes; ++at)
    difference |= static_cast<uint64_t>(a[at] ^ b[at]);
  return difference != 0;
}

/// The runtime points the device's copy of a pointer at the device's copy of its data.
[[gnu::no_sanitize("thread")]] bool is_attached_pointer(const Shadow& shadow, uint64_t offset) {
  uint64_t word = 0;
  offset -= (shadow.base + offset) % sizeof word;
  if (offset < shadow.bytes && shadow.bytes - offset >= sizeof word)
    __builtin_memcpy(&word, shadow.data + offset, sizeof word);
  return word / kHostAddressEnd == 1;
}

/// The range is of offsets into the shadow.
bool is_stale(const Target& target, uint64_t begin, uint64_t end) {
  Shadow& shadow = *target.shadow;
  const auto has_changed = [&](uint64_t first, uint64_t last) {
    return differ(shadow.data + first, target.host + (shadow.base + first - target.begin),
                  last - first);
  };
  if (!has_changed(begin, end))
    return false;
  bool found = false;
  shadow.scan(begin, end - begin, [&](const Cell& cell) {
    const uint64_t first = std::max(begin, cell.offset);
    const uint64_t last = std::min(end, cell.offset + cell.bytes);
    // Another worker stamps before it stores, so the stamp is read again.
    found |= peek(cell.write) == 0 && has_changed(first, last) && peek(cell.write) == 0 &&
             (!shadow.may_be_unset || shadow.set_bytes.has_all(first, last)) &&
             !is_attached_pointer(shadow, first);
  });
  return found;
}

/// A piece that has no stale byte when it is first read cannot come to have one.
[[gnu::noinline]] Verdict judge_piece(const Touch& touch, uint64_t piece) {
  const Target& target = touch.target;
  const uint64_t start = target.begin - target.shadow->base;
  target.shadow->top(touch.access.bytes);
  return is_stale(target, start + piece * kPiece,
                  start + std::min((piece + 1) * kPiece, target.bytes))
             ? Verdict::kStale
             : Verdict::kCurrent;
}

}  // namespace

void compare_with_host(Target& target) {
  const MappedData& mapping = *target.mapping;
  // A program may free its data before it ends the mapping.
  if (!mapping.mirrors_host || !are_pages_mapped(mapping.host, mapping.host + mapping.bytes))
    return;
  target.host = reinterpret_cast<const std::byte*>(mapping.host);
  target.verdicts = make_zeroed_array<Verdict>(target.bytes / kPiece + 1);
}

[[gnu::flatten]] bool StaleCheck::read(const Touch& touch, const Author& author) {
  const Target& target = touch.target;
  if (target.host == nullptr)
    return true;
  const uint64_t start = target.begin - target.shadow->base;
  bool is_current = true;
  touch.for_each_range([&](uint64_t begin, uint64_t end) {
    for (uint64_t piece = (begin - start) / kPiece; start + piece * kPiece < end; ++piece) {
      const std::atomic_ref verdict(target.verdicts.get()[piece]);
      if (verdict.load(std::memory_order_relaxed) == Verdict::kUnknown) [[unlikely]]
        verdict = judge_piece(touch, piece);
      is_current &= verdict.load(std::memory_order_relaxed) == Verdict::kCurrent;
    }
  });
  if (!is_current)
    report(touch, author);
  return is_current;
}

[[gnu::noinline]] void StaleCheck::report(const Touch& touch, const Author& author) {
  const Target& target = touch.target;
  touch.for_each_lane([&](unsigned lane) {
    const uint64_t offset = touch.offset(lane);
    if (!is_stale(target, offset, offset + touch.access.bytes))
      return;
    const auto [entry, is_new] = findings_.try_emplace({&touch.site, &target});
    Finding& finding = entry->second;
    if (!is_new) {
      ++finding.count;
      return;
    }
    const Launch& launch = *author.launch;
    const Subject subject(*target.shadow, target.mapping, offset);
    const Whereabouts& reader = launch.sites->locate(touch.site);
    const std::string& item = target.mapping->clause.item;
    finding = {.kind = FindingKind::kStale,
               .severity = Severity::kWarning,
               .location = reader.place,
               .context = launch.sites->title(),
               .headline = fmt::format("a kernel reads {}, which the host has changed since it "
                                       "was sent",
                                       subject.element),
               .advice = fmt::format("put `#pragma omp target update to({})` after the host's "
                                     "change; a map of data that is already there copies nothing",
                                     item.empty() ? "..." : item)};
    reader.explain_in(finding,
                      launch.name_thread(author.team, touch.access.warp * launch.warp_size + lane) +
                          " reads the old value");
    subject.explain_in(finding);
  });
}

std::vector<Finding> StaleCheck::take_findings() const {
  std::vector<Finding> found;
  found.reserve(findings_.size());
  for (const auto& [key, finding] : findings_)
    found.push_back(finding);
  return found;
}

}  // namespace tenure::sim::checks
