#include "check/data/unset.h"

#include <fmt/core.h>

#include <cstring>

#include "check/data/host_observer.h"
#include "check/report/findings.h"
#include "common/base/text.h"

namespace tenure::check {
namespace {

constexpr uint32_t kWord = sizeof kUnsetWord;

bool is_unset_word(const std::byte* value) { return std::memcmp(value, &kUnsetWord, kWord) == 0; }

bool is_part_of_unset_word(const std::byte* value, uint32_t bytes) {
  for (uint32_t at = 0; at < kWord; at += bytes)
    if (std::memcmp(value, reinterpret_cast<const std::byte*>(&kUnsetWord) + at, bytes) == 0)
      return true;
  return false;
}

bool loads_unset(const Contents& contents, uint64_t offset, uint32_t bytes) {
  // Padding shares its eight bytes with a member.
  if (bytes < kWord)
    return contents.set_bytes.has_none(offset / 8 * 8,
                                       std::min(offset / 8 * 8 + 8, contents.bytes));
  for (uint64_t at = offset; at + kWord <= offset + bytes; at += kWord)
    if (contents.set_bytes.has_none(at, at + kWord))
      return true;
  return false;
}

std::string advice_for(const MappedData* mapping) {
  if (mapping == nullptr || mapping->origin != MappedData::Origin::kMap)
    return "write it in a kernel, or copy data into it, before it is read";
  const Clause& clause = mapping->clause;
  if (clause.copies_to)
    return "look for an earlier region that copied unset data here";
  return fmt::format("use {} to send the host's values, or set it on the device first",
                     clause.spelled(clause.copies_from ? "tofrom" : "to"));
}

std::string advice_for_copy(const Contents& contents, const MappedData* mapping) {
  if (mapping != nullptr && mapping->origin == MappedData::Origin::kMap &&
      !mapping->clause.copies_to)
    return fmt::format(
        "use {} to keep the host's values where the device writes none, or copy back less",
        mapping->clause.spelled(mapping->clause.copies_from ? "tofrom" : "to"));
  return contents.holds_copied_gaps && (mapping == nullptr || !mapping->clause.is_of_cuda())
             ? "a kernel copied it from memory that was unset: send that with map(to: ...)"
             : "write all of it on the device, or copy back only the part that is written";
}

/// The unset runs in a range.
struct Gaps {
  uint64_t first = 0;
  uint64_t bytes = 0;
  uint64_t count = 0;
  uint64_t longest = 0;
  /// The greatest power of two that divides the end of each.
  uint64_t alignment = UINT64_MAX;
  uint64_t longest_period = 0;
  bool are_all_short = true;
};

Gaps find_gaps(const Contents& contents, uint64_t begin, uint64_t end) {
  Gaps gaps;
  for (uint64_t at = begin, last_end = begin;
       (at = contents.set_bytes.first_absent(at, end)) < end;) {
    const uint64_t gap_end = contents.set_bytes.first_present(at, end);
    const uint64_t alignment = uint64_t{1} << std::countr_zero(contents.base + gap_end);
    gaps.first = gaps.count++ == 0 ? at : gaps.first;
    gaps.bytes += gap_end - at;
    gaps.longest = std::max(gaps.longest, gap_end - at);
    gaps.alignment = std::min(gaps.alignment, alignment);
    gaps.longest_period = std::max(gaps.longest_period, gap_end - last_end);
    gaps.are_all_short &= gap_end - at < std::min<uint64_t>(alignment, 8);
    at = last_end = gap_end;
  }
  return gaps;
}

/// No types are known, so this goes by the shape of the gaps.
bool is_padding(const Contents& contents, const Gaps& gaps) {
  const uint64_t sizes = contents.sizes();
  const bool has_members =
      !std::has_single_bit(sizes) || !std::has_single_bit(unsigned(std::countr_zero(sizes)));
  if (gaps.are_all_short && (has_members || contents.holds_copied_gaps))
    return true;
  // The tails of structures that are aligned more strictly than their members.
  return gaps.count > 1 && gaps.alignment >= 16 && gaps.longest_period <= 128 &&
         gaps.longest < gaps.alignment && 2 * gaps.longest < gaps.longest_period;
}

}  // namespace

void UnsetUse::blame_copy_by(const Actor& writer) {
  finding.notes.push_back(
      {fmt::format("{} copies unset data to it", writer.sites().title()), writer.where().place});
  finding.advice = "set the data that is copied there, or leave those elements out of the copy";
}

void UnsetCheck::end_team() {
  for (uint32_t thread = 0; thread < loads_.size(); ++thread)
    if (loads_[thread].narrow_loads > 0)
      note_use(loads_[thread], thread, nullptr);
  loads_.clear();
}

UnsetCheck::Load* UnsetCheck::load_of(uint32_t warp, unsigned lane) {
  const uint32_t thread = warp * launch_.warp_size + lane;
  return thread < loads_.size() && loads_[thread].source != nullptr ? &loads_[thread] : nullptr;
}

UnsetCheck::Load UnsetCheck::note_load(const Touch& touch, unsigned lane, const Team& team) {
  const uint64_t start = touch.offset(lane);
  const uint64_t offset =
      touch.target.contents->set_bytes.first_absent(start, start + touch.access.bytes);
  auto source = sources_.find({&touch.site, &touch.target});
  if (source == sources_.end())
    source = sources_
                 .emplace(std::pair(&touch.site, &touch.target),
                          Source{touch.site, touch.subject_at(offset, team), touch.access.space})
                 .first;
  return {&source->second, &touch.target, offset};
}

void UnsetCheck::note_use(Load& load, uint32_t thread, const Site* user) {
  Source& source = *load.source;
  if (source.uses++ == 0) {
    source.team = team_index_;
    source.thread = thread;
    source.user = user;
    if (source.space == MemorySpace::kGlobal) {
      source.contents = load.target->contents;
      source.offset = load.offset;
      source.subject = {*source.contents, load.target->mapping, load.offset};
    }
  }
  load = {};
}

bool UnsetCheck::load(const Touch& touch, const Team& team, bool is_programs) {
  const Contents& contents = *touch.target.contents;
  bool found = false;
  touch.for_each_lane([&](unsigned lane) {
    if (!loads_unset(contents, touch.offset(lane), touch.access.bytes))
      return;
    found = true;
    loads_.resize(launch_.warps() * launch_.warp_size);
    Load& load = loads_[touch.access.warp * launch_.warp_size + lane];
    const int narrow_loads = load.narrow_loads + (touch.access.bytes < kWord);
    load = note_load(touch, lane, team);
    load.narrow_loads = narrow_loads;
    load.is_programs = is_programs;
  });
  return found;
}

void UnsetCheck::begin_local_variable(const WarpStep& step, const Site& site) {
  auto source = sources_.find({&site, nullptr});
  if (source == sources_.end())
    source = sources_
                 .emplace(std::pair(&site, nullptr),
                          Source{site, Subject("a local variable"), MemorySpace::kPrivate})
                 .first;
  loads_.resize(launch_.warps() * launch_.warp_size);
  for_each_in(step.lanes, [&](unsigned lane) {
    if (load_of(step.warp, lane) == nullptr)
      loads_[step.warp * launch_.warp_size + lane] = {&source->second};
  });
}

void UnsetCheck::store(const Touch& touch) {
  Contents& contents = *touch.target.contents;
  const WarpAccess& access = touch.access;
  if (contents.may_be_unset.load(std::memory_order_relaxed))
    touch.for_each_range(
        [&](uint64_t begin, uint64_t end) { contents.set_bytes.insert(begin, end); });
  if (loads_.empty())
    return;

  const auto unset = [&](uint64_t begin, uint32_t bytes) {
    if (!contents.can_be_unset)
      return;
    contents.set_bytes.erase(begin, begin + bytes);
    contents.may_be_unset = contents.holds_copied_gaps = true;
  };
  touch.for_each_lane([&](unsigned lane) {
    Load* const load = load_of(access.warp, lane);
    if (load == nullptr)
      return;
    const std::byte* const value = access.values + size_t{lane} * access.bytes;
    const uint64_t offset = touch.offset(lane);
    // A bit field is set by a load and a store of its bytes.
    if (load->target == &touch.target && load->offset - offset < access.bytes)
      load->narrow_loads = 0;
    if (access.bytes < kWord && load->narrow_loads > 0 &&
        is_part_of_unset_word(value, access.bytes)) {
      --load->narrow_loads;
      unset(offset, access.bytes);
    }
    for (uint32_t at = 0; at + kWord <= access.bytes; at += kWord) {
      if (is_unset_word(value + at)) {
        load->narrow_loads = 0;
        unset(offset + at, kWord);
      }
    }
  });
}

void UnsetCheck::store_privately(const WarpAccess& access) {
  for (uint64_t lanes = access.lanes; lanes != 0; lanes &= lanes - 1) {
    const unsigned lane = std::countr_zero(lanes);
    const std::byte* const value = access.values + size_t{lane} * access.bytes;
    if (Load* const load = load_of(access.warp, lane);
        load != nullptr && load->narrow_loads > 0 &&
        is_part_of_unset_word(value, std::min(access.bytes, 2U)))
      load->narrow_loads = 0;
  }
}

void UnsetCheck::update_atomically(const Touch& touch, const Team& team, UpdateKind kind) {
  Contents& contents = *touch.target.contents;
  touch.for_each_lane([&](unsigned lane) {
    const uint64_t offset = touch.offset(lane);
    // A loop around compare-and-swap has loaded the value itself.
    if (kind == UpdateKind::kArithmetic &&
        contents.set_bytes.has_none(offset, offset + touch.access.bytes)) {
      Load load = note_load(touch, lane, team);
      note_use(load, touch.access.warp * launch_.warp_size + lane, nullptr);
    }
    contents.set_bytes.insert(offset, offset + touch.access.bytes);
  });
}

void UnsetCheck::compute(const WarpStep& step, const Team& team, LaneSet in_runtime) {
  const Site* user = nullptr;
  for (uint64_t lanes = step.lanes; lanes != 0; lanes &= lanes - 1) {
    const unsigned lane = std::countr_zero(lanes);
    // The optimiser may move the program's arithmetic in among the runtime's.
    if (Load* const load = load_of(step.warp, lane);
        load != nullptr && (load->is_programs || (in_runtime & only(lane)) == 0)) {
      if (user == nullptr && load->source->uses == 0)
        user = &launch_.sites->intern(team, step, 0);
      note_use(*load, step.warp * launch_.warp_size + lane, user);
    }
  }
}

std::vector<UnsetUse> UnsetCheck::take_uses() const {
  std::vector<UnsetUse> found;
  for (const auto& [key, source] : sources_) {
    if (source.uses == 0)
      continue;
    const Whereabouts& reader = launch_.sites->locate(source.site);
    const Whereabouts& user = source.user != nullptr ? launch_.sites->locate(*source.user) : reader;
    // The optimiser takes the line from a load that it moves.
    const bool is_local = source.space == MemorySpace::kPrivate;
    const Whereabouts& best = reader.place.is_known() && !is_local ? reader : user;
    Finding finding{
        .kind = FindingKind::kUninitialized,
        .location = best.place,
        .context = launch_.sites->title(),
        .count = source.uses,
        .headline = fmt::format("{} is used, but nothing has written {}", source.subject.element,
                                is_local ? "it" : "or copied it to the device"),
        .advice = is_local ? "give it a value first; if it is `private` and needs the value from "
                             "outside, make it `firstprivate`"
                  : source.space == MemorySpace::kShared
                      ? "set it before it is read; if another thread sets it, put a barrier between"
                      : advice_for(source.subject.mapping.get())};
    best.explain_in(finding, launch_.name_thread(source.team, source.thread) + " reads it");
    if (user.place.is_known() && user.place.line != best.place.line)
      finding.notes.push_back({"and computes with it", user.place});
    source.subject.explain_in(finding);
    if (source.subject.mapping)
      source.subject.mapping->was_used_unset = true;
    found.push_back(
        {std::move(finding), source.subject, &reader, source.team, source.contents, source.offset});
  }
  return found;
}

void report_unset_uses(std::vector<UnsetUse> uses) {
  std::ranges::stable_sort(uses, {}, [](const UnsetUse& use) {
    return std::tuple(use.subject.identity, use.finding.variable, use.finding.severity, use.team,
                      use.finding.location.line);
  });
  for (auto use = uses.begin(); use != uses.end();) {
    UnsetUse& first = *use;
    for (++use; use != uses.end() && use->subject.identity == first.subject.identity &&
                use->finding.variable == first.finding.variable;
         ++use)
      first.finding.count += use->finding.count;
    findings::report(std::move(first.finding));
  }
}

void check_copy_to_host(const Contents& contents, uint64_t offset, uint64_t bytes,
                        const MappingPtr& mapping, const Clause* update) {
  if (!contents.may_be_unset || (mapping && mapping->was_used_unset) ||
      contents.set_bytes.first_absent(offset, offset + bytes) == offset + bytes)
    return;
  Finding finding{.kind = FindingKind::kUninitialized,
                  .advice = advice_for_copy(contents, mapping.get())};
  if (update != nullptr)
    finding.notes.push_back({fmt::format("`{}` copies it", update->construct), update->place});
  if (mapping)
    mapping->explain_in(finding);
  const SourceFrame copy = update != nullptr ? update->place : finding.mapped_at;

  if (const HostAddress origin = mapping ? mapping->fetched_to.load() : 0;
      origin != 0 && is_host_seen()) {
    finding.other_location = copy;
    const HostAddress begin = origin + (contents.base + offset - mapping->device);
    return host_observer->receive_unset(
        {begin, begin + bytes}, {mapping, origin, contents.element_bytes(), std::move(finding)});
  }

  // Whether the host will read them is not known.
  const Gaps gaps = find_gaps(contents, offset, offset + bytes);
  if (gaps.bytes < bytes && is_padding(contents, gaps))
    return;
  const Subject subject(contents, mapping, gaps.first);
  const bool is_whole = gaps.bytes == bytes && !subject.variable.empty();
  finding.severity = Severity::kWarning;
  finding.location = copy;
  finding.headline = fmt::format("{} is copied over the host's data, but nothing has written it",
                                 is_whole ? subject.variable : subject.element);
  if (!is_whole)
    finding.notes.insert(finding.notes.begin(),
                         {fmt::format("{} of the {} that are copied were never written",
                                      format_size(gaps.bytes), format_size(bytes))});
  if (!copy.is_known())
    finding.context = "a copy to the host";
  findings::report(std::move(finding));
}

}  // namespace tenure::check
