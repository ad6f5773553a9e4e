// The words for a race, and what to try.

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <tuple>

#include "check/report/findings.h"
#include "sim/checks/races.h"
#include "sim/checks/statements.h"

namespace tenure::sim::checks {
namespace {

Use use_of(const Race::Side& side) { return side.author.site(side.stamp).use; }

const Whereabouts& whereabouts_of(const Race::Side& side) { return side.author.locate(side.stamp); }

bool has_line(const Race::Side& side) {
  return side.is_thread_known && whereabouts_of(side).place.is_known() &&
         !whereabouts_of(side).is_of_directive;
}

const char* verb_for(Use use) {
  constexpr const char* kVerbs[] = {"reads", "writes", "atomically reads", "atomically updates"};
  return kVerbs[static_cast<int>(use)];
}

/// The races of one variable between two lines.
struct Group {
  const Race* example = nullptr;
  uint64_t writes = 0;
  uint64_t reads = 0;
  bool has_reader = false;
  bool has_two_writers = false;
  bool crosses_teams = false;

  void add(const Race& race) {
    const bool are_both_writes = is_write(use_of(race.later)) && is_write(use_of(race.earlier));
    (is_write(use_of(race.later)) ? writes : reads) += race.count;
    has_reader |= !are_both_writes;
    has_two_writers |= are_both_writes;
    crosses_teams |= race.disorder == Disorder::kOtherTeam;
    const auto rank = [](const Race& one) {
      return std::tuple(one.is_same_value, !has_line(one.later) + !has_line(one.earlier),
                        !is_write(use_of(one.later)), one.later.author.team, one.later.stamp);
    };
    if (example == nullptr || rank(race) < rank(*example))
      example = &race;
  }

  /// Threads read a value, change it and store it back.
  bool is_update() const {
    const std::optional<std::string>& text = whereabouts_of(example->later).text;
    return has_two_writers && (has_reader || !updated_variable(text.value_or("")).empty());
  }
};

std::string_view reduction_operator(std::string_view statement) {
  constexpr std::pair<std::string_view, std::string_view> kSigns[] = {
      {"+=", "+"},    {"++", "+"},    {"-=", "+"},  {"--", "+"},  {"*=", "*"},
      {"|=", "|"},    {"&=", "&"},    {"^=", "^"},  {"&&", "&&"}, {"||", "||"},
      {"max", "max"}, {"min", "min"}, {" + ", "+"}, {" * ", "*"}};
  for (const auto& [sign, name] : kSigns)
    if (statement.find(sign) != std::string_view::npos)
      return name;
  return "OPERATOR";
}

std::string advise(const Group& group) {
  const Race& race = *group.example;
  const Subject& subject = race.subject;
  const std::string name = subject.variable.empty() ? "..." : subject.variable;
  const Whereabouts& later = whereabouts_of(race.later);
  const bool is_one_line =
      !has_line(race.earlier) || is_same_line(later.place, whereabouts_of(race.earlier).place);

  if (race.disorder == Disorder::kOtherKernel)
    return fmt::format(
        "order the two regions with depend(inout: {}) on both, or with a "
        "`#pragma omp taskwait` between them",
        name);
  if (race.disorder == Disorder::kOtherLock)
    return "guard both with the same lock, or give both `critical` constructs the same name";
  if (later.is_of_directive && mentions(later.text.value_or(""), "lastprivate"))
    return fmt::format(
        "clang has every thread copy its own value back for lastprivate({}) here: take the clause "
        "away, and store the value in the last iteration",
        name);
  if (race.is_same_value)
    return "let one thread store it, or use `#pragma omp atomic write`";
  if (is_atomic(use_of(race.later)) || is_atomic(use_of(race.earlier)))
    return "make the other access atomic too, or keep the two apart with a barrier or in "
           "separate regions";
  if (group.is_update() && (is_one_line || subject.is_scalar)) {
    const std::string_view sign = reduction_operator(later.text.value_or("+="));
    if (subject.is_scalar || (race.is_in_shared_memory && race.is_contended))
      return fmt::format(
          "add reduction({}: {}) to the construct, or put `#pragma omp atomic` "
          "before the update{}",
          sign, name, is_one_line ? "" : fmt::format("; for a temporary, private({})", name));
    return fmt::format(
        "put `#pragma omp atomic` before the update, or add reduction({}: {})", sign,
        subject.mapping && !subject.variable.empty() ? subject.mapping->clause.item : name);
  }
  if (!group.has_reader && is_one_line)
    return fmt::format(
        "give each thread its own copy, with private({}) or by declaring it inside "
        "the loop; if any thread's value will do, use `#pragma omp atomic write`",
        name);
  if (is_one_line)
    return "one iteration uses what another writes: write the results to a second array, or run "
           "this loop in one thread";
  if (group.crosses_teams)
    return "teams cannot wait for each other: put the two steps in separate target regions";
  return "put `#pragma omp barrier` between the two, or remove a nowait that takes one away";
}

std::string headline_of(const Group& group) {
  const Race& race = *group.example;
  const std::string& element = race.subject.element;
  if (race.is_same_value)
    return fmt::format("several threads store the same value in {}, and nothing orders them",
                       element);
  const char* const why =
      race.disorder == Disorder::kOtherLock ? "under different locks" : "and nothing orders them";
  const char* const who = race.disorder == Disorder::kOtherKernel ? "kernel"
                          : race.disorder == Disorder::kOtherTeam ? "team"
                                                                  : "thread";
  if (group.has_two_writers)
    return fmt::format("two {}s {} {}, {}", who, group.is_update() ? "update" : "write", element,
                       why);
  return fmt::format("one {} writes {} while another reads it, {}", who, element, why);
}

Finding describe(const Group& group) {
  const Race& race = *group.example;
  const Launch& launch = *race.later.author.launch;
  const Whereabouts& later = whereabouts_of(race.later);
  // A load that the optimiser has moved out of an update is the update's.
  const Whereabouts& earlier =
      group.is_update() && !has_line(race.earlier) ? later : whereabouts_of(race.earlier);
  Finding finding{.kind = FindingKind::kRace,
                  .severity = race.is_same_value ? Severity::kWarning : Severity::kError,
                  .location = later.place,
                  .other_location = earlier.place,
                  .context = launch.sites->title(),
                  .count = std::max<uint64_t>(group.writes != 0 ? group.writes : group.reads, 1),
                  .headline = headline_of(group),
                  .advice = advise(group)};
  const auto name = [](const Race::Side& side) {
    return side.is_thread_known
               ? side.author.launch->name_thread(side.author.team, thread_of(side.stamp))
               : "another thread";
  };
  later.explain_in(finding,
                   fmt::format("{} {} it", name(race.later), verb_for(use_of(race.later))));
  earlier.explain_in(finding, fmt::format("{}{} {} it", name(race.earlier),
                                          race.disorder == Disorder::kOtherKernel
                                              ? " of " + race.earlier.author.launch->sites->title()
                                              : "",
                                          verb_for(use_of(race.earlier))));
  race.subject.explain_in(finding);
  if (!later.place.is_known() && !earlier.place.is_known())
    finding.notes.push_back(
        {fmt::format("compile with -gline-tables-only to see names and lines{}",
                     launch.hides_ordering && !group.has_reader
                         ? "; without them, `atomic write` looks like any other store"
                         : "")});
  return finding;
}

/// The device runtime has all threads store the same state. What it does among itself is nothing
/// that the program could mend.
bool is_runtime_habit(const Race& race) {
  const Whereabouts& later = whereabouts_of(race.later);
  const Whereabouts& earlier = whereabouts_of(race.earlier);
  // It keeps the state of nested regions on the heap.
  const bool may_be_its_state =
      race.is_in_shared_memory || (!race.subject.mapping && race.disorder == Disorder::kSameTeam);
  if ((later.is_in_runtime && earlier.is_in_runtime) ||
      (may_be_its_state && later.is_of_directive && earlier.is_of_directive))
    return true;
  const Race::Side& writer = is_write(use_of(race.later)) ? race.later : race.earlier;
  const Whereabouts& where = whereabouts_of(writer);
  return race.is_same_value &&
         (where.is_of_directive ||
          (race.is_in_shared_memory && where.text.value_or("").find('=') == std::string::npos));
}

/// Of `if (...) sum += x` in a loop, the optimiser may have every thread load `sum` beforehand. If
/// only one thread then stores, the others have not used what they loaded.
bool may_be_speculative(const Race& race) {
  const bool is_later_reader = use_of(race.later) == Use::kRead;
  const Race::Side& reader = is_later_reader ? race.later : race.earlier;
  const Race::Side& writer = is_later_reader ? race.earlier : race.later;
  if (use_of(reader) != Use::kRead || use_of(writer) != Use::kWrite ||
      race.disorder == Disorder::kOtherKernel)
    return false;
  const Whereabouts& read = whereabouts_of(reader);
  const Whereabouts& write = whereabouts_of(writer);
  const std::string variable = write.has_statement() ? updated_variable(*write.text) : "";
  // It can also have all threads run a team's sequential part, and only the first one store.
  const bool is_one_update =
      race.is_contended && !variable.empty() && is_same_line(read.place, write.place);
  if (race.disorder == Disorder::kSameTeam &&
      (read.is_sequential ||
       (thread_of(writer.stamp) == 0 && (write.is_sequential || is_one_update))))
    return true;
  if (!write.has_statement())
    return race.is_contended && !read.has_statement() &&
           reader.author.site(reader.stamp).code < writer.author.site(writer.stamp).code;
  return !variable.empty() && !(read.has_statement() && mentions(*read.text, variable)) &&
         (race.is_contended || !read.has_statement());
}

}  // namespace

void report_races(std::vector<Race> races) {
  // The optimiser can move a variable's load and store to a directive's line, among the runtime's.
  std::set<std::string> scrambled;
  for (const Race& race : races)
    if (race.is_scramble && !whereabouts_of(race.later).is_in_runtime)
      scrambled.insert(race.subject.element);
  std::erase_if(races, [&](const Race& race) {
    return is_runtime_habit(race) &&
           (race.is_same_value || !scrambled.contains(race.subject.element));
  });
  const auto is_same_variable = [](const Race& a, const Race& b) {
    return a.subject.storage == b.subject.storage && a.subject.variable == b.subject.variable;
  };
  std::vector<Race> certain;
  std::ranges::remove_copy_if(races, std::back_inserter(certain), may_be_speculative);
  std::erase_if(races, [&](const Race& race) {
    return std::ranges::none_of(certain,
                                [&](const Race& other) { return is_same_variable(race, other); });
  });
  // The optimiser takes the line from a load that it moves, and from accesses that it merges.
  std::ranges::stable_partition(
      races, [](const Race& race) { return has_line(race.later) && has_line(race.earlier); });
  std::vector<Group> groups;
  for (const Race& race : races) {
    const auto group = std::ranges::find_if(groups, [&](const Group& known) {
      const Race& other = *known.example;
      const auto agree = [](const Race::Side& a, const Race::Side& b) {
        return !has_line(a) || is_same_line(whereabouts_of(a).place, whereabouts_of(b).place);
      };
      // Of a scalar, a reader wants to hear once.
      return is_same_variable(race, other) &&
             (race.subject.is_scalar ||
              (agree(race.later, other.later) && agree(race.earlier, other.earlier)) ||
              (agree(race.later, other.earlier) && agree(race.earlier, other.later)));
    });
    (group != groups.end() ? *group : groups.emplace_back()).add(race);
  }
  for (const Group& group : groups)
    findings::report(describe(group));
}

void check_copy_for_races(Shadow& shadow, const RecentCopy& copy, const Mappings& mappings,
                          const WorkHistory& history, Time since,
                          const std::function<bool(const Launch&)>& is_unordered) {
  std::optional<Race::Side> first;
  uint64_t offset = 0;
  uint64_t count = 0;
  std::pair<Time, std::optional<Author>> last;
  const auto races_with = [&](Stamp stamp) {
    if (stamp < since)
      return false;
    if (last.first != era_of(stamp))
      last = {era_of(stamp), history.author_of(stamp)};
    return last.second && is_unordered(*last.second->launch) &&
           (copy.access == Access::kWrite || is_write(last.second->site(stamp).use));
  };
  shadow.scan(copy.offset, copy.bytes, [&](const Cell& cell) {
    for (const Stamp stamp : {peek(cell.write), peek(cell.read)}) {
      if (!races_with(stamp))
        continue;
      if (count++ == 0)
        std::tie(first, offset) = std::pair(Race::Side{*last.second, stamp}, cell.offset);
      break;
    }
  });
  if (!first)
    return;

  const Subject subject(shadow, mappings.around(shadow.base + offset).mapping, offset);
  const Launch& launch = *first->author.launch;
  const char* const copy_verb = copy.access == Access::kWrite ? "overwrites" : "reads";
  Finding finding{
      .kind = FindingKind::kRace,
      .location = whereabouts_of(*first).place,
      .context = launch.sites->title(),
      .count = count,
      .headline = fmt::format("a kernel {} {} while a copy {} it, and nothing orders them",
                              verb_for(use_of(*first)), subject.element, copy_verb),
      .advice = fmt::format("order them with depend(inout: {}) on both constructs, or with a "
                            "`#pragma omp taskwait` between them",
                            subject.variable.empty() ? "..." : subject.variable)};
  whereabouts_of(*first).explain_in(
      finding,
      fmt::format("{} {} it", launch.name_thread(first->author.team, thread_of(first->stamp)),
                  verb_for(use_of(*first))));
  if (copy.clause) {
    finding.other_location = copy.clause->place;
    finding.notes.push_back({fmt::format("`target update` {} it", copy_verb), copy.clause->place});
  }
  subject.explain_in(finding);
  findings::report(std::move(finding));
}

}  // namespace tenure::sim::checks
