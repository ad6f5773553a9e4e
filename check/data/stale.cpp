#include "check/data/stale.h"

#include <fmt/core.h>

#include <cstring>

#include "check/data/zeroed_array.h"
#include "common/base/host_pages.h"

namespace tenure::check {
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
[[gnu::no_sanitize("thread")]] bool is_attached_pointer(const Contents& contents, uint64_t offset) {
  uint64_t word = 0;
  offset -= (contents.base + offset) % sizeof word;
  if (offset < contents.bytes && contents.bytes - offset >= sizeof word)
    __builtin_memcpy(&word, contents.data + offset, sizeof word);
  return word / kHostAddressEnd == 1;
}

/// The range is of offsets into the contents.
bool is_stale(const Target& target, uint64_t begin, uint64_t end) {
  const Contents& contents = *target.contents;
  const uint64_t start = target.begin - contents.base;
  const auto has_changed = [&](uint64_t first, uint64_t last) {
    return differ(contents.data + first, target.host + (first - start), last - first);
  };
  end = std::min(end, start + target.bytes);
  if (contents.written.first_absent(begin, end) == end || !has_changed(begin, end))
    return false;
  for (uint64_t at = begin; (at = contents.written.first_absent(at, end)) < end; ++at)
    // Another worker marks a byte before it stores, so the mark is read again.
    if (has_changed(at, at + 1) && contents.written.has_none(at, at + 1) &&
        (!contents.may_be_unset || contents.set_bytes.has_all(at, at + 1)) &&
        !is_attached_pointer(contents, at))
      return true;
  return false;
}

/// A piece that has no stale byte when it is first read cannot come to have one.
[[gnu::noinline]] Verdict judge_piece(const Touch& touch, uint64_t piece) {
  const Target& target = touch.target;
  const uint64_t start = target.begin - target.contents->base;
  return is_stale(target, start + piece * kPiece,
                  start + std::min((piece + 1) * kPiece, target.bytes))
             ? Verdict::kStale
             : Verdict::kCurrent;
}

void lead_with_read(Finding& finding, const Touch& touch, unsigned lane, const Author& author) {
  const NamedLaunch& launch = named(*author.launch);
  launch.sites->locate(touch.site)
      .lead(finding, launch.name_thread(author.team, touch.access.warp * launch.warp_size + lane) +
                         " reads the old value");
  finding.context = launch.sites->title();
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

[[gnu::flatten]] void StaleCheck::read(const Touch& touch, const Author& author) {
  const Target& target = touch.target;
  if (target.contents->has_outdated.load(std::memory_order_relaxed)) [[unlikely]]
    check_for_outdated(touch, author);
  if (target.host == nullptr)
    return;
  const uint64_t start = target.begin - target.contents->base;
  bool is_current = true;
  touch.for_each_range([&](uint64_t begin, uint64_t end) {
    for (uint64_t piece = (begin - start) / kPiece;
         start + piece * kPiece < end && piece * kPiece < target.bytes; ++piece) {
      const std::atomic_ref verdict(target.verdicts.get()[piece]);
      if (verdict.load(std::memory_order_relaxed) == Verdict::kUnknown) [[unlikely]]
        verdict.store(judge_piece(touch, piece), std::memory_order_relaxed);
      is_current &= verdict.load(std::memory_order_relaxed) == Verdict::kCurrent;
    }
  });
  if (!is_current)
    report(touch, author);
}

Finding* StaleCheck::count(const Touch& touch) {
  const auto [entry, is_new] = findings_.try_emplace({&touch.site, &touch.target});
  entry->second.count += is_new ? 0 : 1;
  return is_new ? &entry->second : nullptr;
}

[[gnu::noinline]] void StaleCheck::report(const Touch& touch, const Author& author) {
  const Target& target = touch.target;
  touch.for_each_lane([&](unsigned lane) {
    const uint64_t offset = touch.offset(lane);
    Finding* const finding =
        is_stale(target, offset, offset + touch.access.bytes) ? count(touch) : nullptr;
    if (finding == nullptr)
      return;
    const Subject subject(*target.contents, target.mapping, offset);
    *finding = {.kind = FindingKind::kStale,
                .severity = Severity::kWarning,
                .headline = fmt::format("a kernel reads {}, which the host has changed since it "
                                        "was sent",
                                        subject.element),
                .advice = fmt::format("put {} after the host's change; a map of data that is "
                                      "already there copies nothing",
                                      target.mapping->clause.spelled_update("to"))};
    subject.explain_in(*finding);
    lead_with_read(*finding, touch, lane, author);
  });
}

[[gnu::noinline]] void StaleCheck::check_for_outdated(const Touch& touch, const Author& author) {
  const Target& target = touch.target;
  touch.for_each_lane([&](unsigned lane) {
    const uint64_t offset = touch.offset(lane);
    if (!target.mapping || target.contents->outdated.has_none(offset, offset + touch.access.bytes))
      return;
    const std::shared_ptr<const Finding> cause = target.mapping->why_outdated;
    if (Finding* const finding = cause ? count(touch) : nullptr) {
      *finding = *cause;
      finding->headline = fmt::format(
          "a kernel reads {}, but what an earlier one wrote there was never copied back",
          Subject(*target.contents, target.mapping, offset).element);
      lead_with_read(*finding, touch, lane, author);
    }
  });
}

std::vector<Finding> StaleCheck::take_findings() const {
  std::vector<Finding> found;
  found.reserve(findings_.size());
  for (const auto& [key, finding] : findings_)
    found.push_back(finding);
  return found;
}

}  // namespace tenure::check
