// What the host's own code does to its memory.

#include <cstring>
#include <ranges>

#include "check/host/flags.h"
#include "check/host/host_findings.h"
#include "check/host/memory.h"
#include "check/tasks/task_tool.h"
#include "common/base/host_pages.h"

namespace tenure::check {
namespace {

Range aligned(Range range, size_t bytes) {
  return {range.begin & -bytes, (range.end + bytes - 1) & -bytes};
}

/// Padding that is shorter than a word is not looked at, and never taken for a mistake.
std::optional<HostAddress> find_unset_word(Range range) {
  const Range words = aligned(range, sizeof kUnsetWord);
  for (HostAddress at = words.begin; at < words.end; at += sizeof kUnsetWord)
    if (std::memcmp(as_pointer(at), &kUnsetWord, sizeof kUnsetWord) == 0)
      return std::max(at, range.begin);
  return std::nullopt;
}

}  // namespace

template <class Visit>
void HostMemory::visit(Range range, const Visit& visit) {
  facts_.visit(range, [&](Range part, Facts& facts) {
    std::erase_if(facts.results, [](const ResultsPtr& results) {
      return results->is_lost() && !results->has_host_memory();
    });
    std::erase_if(facts.uses,
                  [](const UsePtr& use) { return tasks::have_all_waited_for(*use->promise); });
    visit(part, facts);
  });
}

bool HostMemory::has_race(Range range, instrument::Use use, uintptr_t code) {
  const bool writes = use == instrument::Use::kWrite;
  bool found = false;
  visit(range, [&](Range part, Facts& facts) {
    for (const UsePtr& rival : facts.uses) {
      if (found || !(writes || rival->writes) || tasks::has_waited_for(*rival->promise))
        continue;
      found = true;
      if (rival->reported.insert(code).second)
        report_race(*rival, part, writes, find_block(part.begin));
    }
  });
  return found;
}

bool HostMemory::reads_stale(Range range, uintptr_t code) {
  bool found = false;
  visit(range, [&](Range part, Facts& facts) {
    for (const ResultsPtr& results : std::views::reverse(facts.results)) {
      if (found || !results->has_host_memory())
        continue;
      results->for_each_stale(part, [&](Range run) {
        found = true;
        if (results->readers.insert(code).second)
          report_stale_read(*results, run.begin);
        return false;
      });
    }
  });
  return found;
}

void HostMemory::check_for_unset(Range range, uintptr_t code) {
  visit(range, [&](Range part, Facts& facts) {
    const std::optional<HostAddress> word = facts.unset ? find_unset_word(part) : std::nullopt;
    if (word && facts.unset->reported.insert(code).second)
      report_unset_read(*facts.unset, *word);
  });
}

void HostMemory::write(Range range) {
  visit(range, [](Range part, Facts& facts) {
    for (const ResultsPtr& results : facts.results)
      results->supersede(part);
  });
}

bool HostMemory::is_quiet(Range range) {
  // The pages beside these may be gone.
  const Range pages = aligned(range, kHostPageBytes);
  bool is_quiet = true;
  visit(flags::with_margin(range), [&](Range part, Facts& facts) {
    const auto is_missed = [&](const ResultsPtr& results) {
      return results->has_any(part) && results->has_host_memory();
    };
    is_quiet = is_quiet && facts.uses.empty() && std::ranges::none_of(facts.results, is_missed) &&
               !(facts.unset && part.overlaps(pages) && find_unset_word(part.clipped_to(pages)));
  });
  return is_quiet;
}

void HostMemory::relax(Range range) {
  constexpr size_t kLineBytes = 64;
  const Range line = aligned(range, kLineBytes);
  if (!is_quiet(line))
    return;
  const Range pages = aligned(range, kHostPageBytes);
  const Range quiet = is_quiet(pages) ? pages : line;
  flags::unwatch(quiet);
  flags::clear_leftover(range.begin);
  flags::clear_leftover(range.end - 1);
  visit(flags::with_margin(quiet), [](Range part, Facts& facts) {
    for (const ResultsPtr& results : facts.results)
      results->expect_changes(part);
  });
}

void HostMemory::access(Range range, instrument::Use use, uintptr_t code) {
  const std::lock_guard lock(mutex_);
  const bool is_racing = has_race(range, use, code);
  if (use == instrument::Use::kWrite)
    write(range);
  else if (!is_racing && !reads_stale(range, code))
    check_for_unset(range, code);
  relax(range);
}

/// To copy unset bytes is no mistake, since a structure takes its padding along.
void HostMemory::move(Range to, Range from, uintptr_t code) {
  const std::lock_guard lock(mutex_);
  if (!has_race(from, instrument::Use::kRead, code))
    reads_stale(from, code);
  has_race(to, instrument::Use::kWrite, code);
  write(to);
  relax(from);
  relax(to);

  std::vector<std::pair<Range, UnsetPtr>> copies;
  const HostAddress shift = to.begin - from.begin;
  visit(from, [&](Range part, Facts& facts) {
    if (!facts.unset || !find_unset_word(part))
      return;
    const auto copy = std::make_shared<Blame<UnsetCopy>>(*facts.unset);
    copy->origin += shift;
    copies.emplace_back(Range{part.begin + shift, part.end + shift}, copy);
  });
  for (const auto& [range, unset] : copies)
    add(range, unset);
}

void HostMemory::release(const Block& block, HostObject::Hold hold) {
  const std::lock_guard lock(mutex_);
  if (block.kind == Block::Kind::kHeap)
    has_race(block.range, instrument::Use::kWrite, 0);
  facts_.change(block.range, [](Range, Facts& facts) {
    std::erase_if(facts.results, [](const ResultsPtr& results) { return results->is_lost(); });
    facts.uses.clear();
    facts.unset = nullptr;
  });
  // A global goes with its image, and the runtime ends that image's mappings.
  if (const auto found = objects_.find(block.range.begin);
      found != objects_.end() && block.kind != Block::Kind::kGlobal)
    if (const std::shared_ptr<HostObject> object = found->second.lock(); object->is_alive())
      object->end(std::move(hold));
}

}  // namespace tenure::check
