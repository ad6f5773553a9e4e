#include "check/excuses/doubts.h"

#include <fmt/core.h>

#include <algorithm>

#include "check/words/advice.h"

namespace tenure::check {
namespace {

constexpr Excuse kCopiedBarrier = {
    "copied-barrier",
    "the optimiser may have copied a barrier, and the device runtime has barriers of its own"};
constexpr Excuse kHiddenScope = {
    "hidden-scope", "in AMD's code an atomic update for one team looks like one for all teams"};
constexpr Excuse kHiddenLock = {
    "hidden-lock",
    "OpenMP's `critical` and locks exclude only the threads of one team, but their code looks like "
    "a lock of the program's own making"};

}  // namespace

void Doubts::swap(const Site& site) {
  // Even with one team: a plain build gives a short loop no more.
  if (lock_ == nullptr && launch_.sites->dialect() == Dialect::kOpenMp)
    lock_ = &site;
}

void Doubts::barrier(const Team& team) {
  if (!code_.runs_in_step)
    return;
  std::vector<Team::Position> positions = team.positions();
  uint32_t together = 0;
  for (const auto& [threads, stack] : positions)
    if (std::ranges::equal(stack, positions.front().stack, {}, &Team::Call::code,
                           &Team::Call::code))
      together += threads;
  if (together == launch_.threads)
    return;
  std::set<CodeAddress> calls;
  for (const Team::Position& position : positions)
    for (const Team::Call& call : position.stack)
      calls.insert(call.code);
  partings_.try_emplace(std::move(calls), std::move(positions));
}

std::optional<Finding> Doubts::describe(std::span<const Team::Position> positions) const {
  const Sites& sites = *launch_.sites;
  std::map<int, std::pair<SourceFrame, uint32_t>> by_line;
  for (const auto& [threads, stack] : positions) {
    const SourceFrame place = sites.locate(stack).place;
    by_line.try_emplace(place.line, place, 0).first->second.second += threads;
  }
  // A barrier at the region's directive is the compiler's own, as in a reduction.
  if (by_line.empty() || by_line.rbegin()->first == sites.region().line)
    return std::nullopt;
  Finding finding{.kind = FindingKind::kBarrier,
                  .location = by_line.rbegin()->second.first,
                  .context = sites.title(),
                  .headline = fmt::format("the {} threads of a team do not all wait at one barrier",
                                          launch_.threads)};
  for (const auto& [line, waiting] : by_line)
    finding.notes.push_back({fmt::format("{} of them wait here", waiting.second), waiting.first});
  excuse(finding, kCopiedBarrier.rule, kCopiedBarrier.reason);
  return finding;
}

std::vector<Finding> Doubts::take_findings() const {
  const Sites& sites = *launch_.sites;
  std::vector<Finding> found;
  for (const auto& [id, subject] : updates_) {
    const Whereabouts& where = sites.locate(sites[id]);
    Finding& finding = found.emplace_back(Finding{
        .kind = FindingKind::kRace,
        .location = where.place,
        .context = sites.title(),
        .headline =
            fmt::format("a kernel of several teams updates {} atomically, with a scope that "
                        "the code does not show",
                        subject.variable.empty() ? "data" : subject.variable)});
    where.explain_in(finding, "it is updated here");
    subject.explain_in(finding);
    excuse(finding, kHiddenScope.rule, kHiddenScope.reason);
  }
  if (lock_ != nullptr) {
    Finding& finding = found.emplace_back(
        Finding{.kind = FindingKind::kRace,
                .context = sites.title(),
                .headline = "a kernel takes a lock, and may count on that to order teams"});
    sites.locate(*lock_).lead(finding, "the lock is taken here");
    excuse(finding, kHiddenLock.rule, kHiddenLock.reason);
  }
  for (const auto& [calls, positions] : partings_)
    if (std::optional<Finding> finding = describe(positions))
      found.push_back(std::move(*finding));
  return found;
}

}  // namespace tenure::check
