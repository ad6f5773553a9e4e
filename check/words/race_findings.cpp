// The words for a race.

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "check/report/findings.h"
#include "check/words/advice.h"
#include "check/words/cuda_advice.h"
#include "check/words/race.h"

namespace tenure::check {
namespace {

bool has_line(const Actor& actor) { return actor.where().has_own_line; }

std::string_view verb_for(Use use) {
  if (is_atomic(use))
    return is_write(use) ? "atomically updates" : "atomically reads";
  return is_write(use) ? "writes" : "reads";
}

/// Errors come first, and then the races that show the most.
auto rank_of(const Race& race) {
  return std::tuple(!race.excuse.empty(), race.is_same_value,
                    !has_line(race.later) + !has_line(race.earlier), !is_write(race.later.use),
                    race.later.author.team, race.later.site->id, race.distance,
                    race.earlier.site->id);
}

bool belong_together(const Race& race, const Race& example) {
  // The optimiser takes the line from a load that it moves, and from accesses that it merges.
  const auto agree = [](const Actor& a, const Actor& b) {
    return !has_line(a) || !has_line(b) || is_same_line(a.where().place, b.where().place);
  };
  // A reader wants only one finding about a scalar.
  return race.subject.identity == example.subject.identity &&
         (race.subject.is_scalar ||
          (agree(race.later, example.later) && agree(race.earlier, example.earlier)) ||
          (agree(race.later, example.earlier) && agree(race.earlier, example.later)));
}

std::string headline_of(const RaceGroup& group) {
  const Race& race = *group.example;
  const std::string& element = race.subject.element;
  if (race.is_same_value)
    return fmt::format("several threads store the same value in {}, and nothing orders them",
                       element);
  const char* const why = !race.excuse.empty() ? "and the code shows no order between them"
                          : !race.later.site->is_under_lock || !race.earlier.site->is_under_lock
                              ? "and nothing orders them"
                          : group.is_within_team ? "under different locks"
                                                 : "and a lock does not order teams";
  const char* const who = race.distance == Distance::kOtherKernel ? "kernel"
                          : group.is_within_team                  ? "thread"
                                                                  : race.later.sites().team_word();
  if (group.has_two_writers)
    return fmt::format("two {}s {} {}, {}", who, group.is_update() ? "update" : "write", element,
                       why);
  return fmt::format("one {} writes {} while another reads it, {}", who, element, why);
}

/// The one that comes later in the program, whichever happened to come later in this run.
std::pair<const Actor*, const Actor*> in_program_order(const Race& race) {
  const auto position = [&](const Actor& actor) {
    return race.distance == Distance::kOtherKernel ? actor.where().place.line : actor.site->id;
  };
  return position(race.later) >= position(race.earlier) ? std::pair(&race.later, &race.earlier)
                                                        : std::pair(&race.earlier, &race.later);
}

Finding describe(const RaceGroup& group) {
  const Race& race = *group.example;
  const auto [second, first] = in_program_order(race);
  // A load that the optimiser has moved out of an update still counts as a part of that update.
  const Whereabouts& first_place =
      group.is_update() && !has_line(*first) ? second->where() : first->where();
  Finding finding{.kind = FindingKind::kRace,
                  .severity = !race.excuse.empty() ? Severity::kExcused
                              : race.is_same_value ? Severity::kWarning
                                                   : Severity::kError,
                  .location = second->where().place,
                  .other_location = first_place.place,
                  .context = second->sites().title(),
                  .count = std::max<uint64_t>(group.count, 1),
                  .headline = headline_of(group),
                  .advice = advise(group)};
  second->where().explain_in(finding,
                             fmt::format("{} {} it", second->name(), verb_for(second->use)));
  first_place.explain_in(finding, fmt::format("{}{} {} it", first->name(),
                                              race.distance == Distance::kOtherKernel &&
                                                      first->sites().dialect() != Dialect::kRoutine
                                                  ? " of " + first->sites().title()
                                                  : "",
                                              verb_for(first->use)));
  race.subject.explain_in(finding);
  if (const Dialect dialect = second->sites().dialect(); !finding.location.is_known() &&
                                                         !finding.other_location.is_known() &&
                                                         dialect != Dialect::kRoutine)
    finding.notes.push_back(
        {fmt::format("compile with {}-gline-tables-only to see names and lines",
                     dialect == Dialect::kCuda ? "nvcc's -lineinfo or clang's " : "")});
  if (!race.excuse.empty())
    excuse(finding, race.excuse, race.reason);
  return finding;
}

}  // namespace

void RaceGroup::add(const Race& race) {
  if (race.excuse.empty() == example->excuse.empty())
    count = std::max(count, race.count);
  has_two_writers |= race.has_two_writers();
  if (!race.has_two_writers())
    (race.other().site->id < race.writer().site->id ? reads_before_writing : reads_after_writing) =
        true;
  is_within_team |= race.distance == Distance::kSameTeam;
  crosses_teams |= race.distance == Distance::kOtherTeam;
}

void report_races(std::span<const Race> races) {
  std::vector<const Race*> sorted;
  for (const Race& race : races)
    sorted.push_back(&race);
  std::ranges::stable_sort(sorted, {}, [](const Race* race) { return rank_of(*race); });
  std::vector<RaceGroup> groups;
  for (const Race* const race : sorted) {
    const auto group = std::ranges::find_if(
        groups, [&](const RaceGroup& known) { return belong_together(*race, *known.example); });
    if (group != groups.end())
      group->add(*race);
    else
      groups.emplace_back(*race);
  }
  for (const RaceGroup& group : groups)
    findings::report(describe(group));
}

void report_copy_race(const CopyConflict& conflict, const Subject& subject) {
  const Copy* copy = conflict.copy.get();
  const Copy* other = conflict.other_copy.get();
  if (other != nullptr && other->is_release)
    std::swap(copy, other);
  const bool is_mapped =
      !subject.mapping || subject.mapping->origin != MappedData::Origin::kAllocation;
  const auto verb_of = [&](const Copy& copy) {
    if (copy.is_release)
      return is_mapped ? "unmaps" : "frees";
    return is_write(copy.use) ? "overwrites" : "reads";
  };
  Finding finding{
      .kind = FindingKind::kRace,
      .count = conflict.count,
      .advice = fmt::format("order them with depend(inout: {}) on both constructs, or with a "
                            "`#pragma omp taskwait` between them",
                            subject.variable.empty() ? "..." : subject.variable)};
  size_t of_cuda = 0;
  const auto explain = [&](const Copy& copy, SourceFrame& location) {
    if (const std::optional<Clause>& clause = static_cast<const NamedCopy&>(copy).clause) {
      of_cuda += clause->is_of_cuda();
      location = clause->place;
      finding.notes.push_back(
          {fmt::format("`{}` {} it", clause->directive(), verb_of(copy)), clause->place});
    }
  };

  std::string use;
  if (other != nullptr) {
    use = fmt::format("{} copy {} {}", copy->is_release ? "a" : "one", verb_of(*other),
                      subject.element);
    explain(*other, finding.location);
  } else {
    const Actor actor = Actor::of(conflict.author, conflict.stamp, conflict.use);
    use = fmt::format("a kernel {} {}", verb_for(actor.use), subject.element);
    of_cuda += actor.sites().dialect() != Dialect::kOpenMp;
    finding.location = actor.where().place;
    finding.context = actor.sites().title();
    actor.where().explain_in(finding, fmt::format("{} {} it", actor.name(), verb_for(actor.use)));
  }
  if (copy->is_release) {
    finding.kind = is_mapped ? FindingKind::kUseAfterUnmap : FindingKind::kUseAfterFree;
    finding.headline = fmt::format("{}, and nothing waits for that before it is {}", use,
                                   is_mapped ? "unmapped" : "freed");
    finding.advice = "wait for the `nowait` work first, as with `#pragma omp taskwait`";
  } else {
    finding.headline = fmt::format("{} while {} {} it, and nothing orders them", use,
                                   other != nullptr ? "another" : "a copy", verb_of(*copy));
  }
  explain(*copy, finding.other_location);
  if (of_cuda != 0)
    finding.advice = advise_on_streams(of_cuda == 1);
  subject.explain_in(finding);
  findings::report(std::move(finding));
}

}  // namespace tenure::check
