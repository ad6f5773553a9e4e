#include "check/words/advice.h"

#include <fmt/core.h>

#include "check/report/source_files.h"
#include "check/words/cuda_advice.h"
#include "check/words/race.h"
#include "common/base/fortran_names.h"
#include "common/base/text.h"

namespace tenure::check {
namespace {

std::string squeezed(std::string_view line) {
  std::string text = to_lower(line.substr(0, line.find("//")));
  std::erase_if(text, [](char c) { return c == ' ' || c == '\t'; });
  return text;
}

/// The statement is `x = x OPERATOR ...` or `x = FUNCTION(x, ...)`, or is the directive.
std::string_view fortran_reduction_operator(const SourceFrame& place) {
  std::string line = squeezed(source_line(place.file, place.line).value_or(""));
  const size_t clause = line.find("reduction(");
  const size_t equals = line.rfind('=', line.find('!', 1));
  const std::string variable = line.substr(0, equals);
  line.erase(0, clause != std::string::npos ? line.find('(', clause) + 1 : equals + 1);
  if (line.starts_with(variable))
    line.erase(0, variable.size());
  for (const bool must_lead : {true, false})
    for (const std::string_view name :
         {"+", "-", ".and.", ".or.", ".eqv.", ".neqv.", "max", "min", "iand", "ior", "ieor", "*"})
      if (must_lead ? line.starts_with(name) : line.find(name) != std::string::npos)
        return name == "-" ? "+" : name;
  return "OPERATOR";
}

std::string_view reduction_operator(const SourceFrame& place) {
  if (is_fortran_file(place.file))
    return fortran_reduction_operator(place);
  constexpr std::pair<std::string_view, std::string_view> kSigns[] = {
      {"+=", "+"}, {"++", "+"}, {"-=", "+"},  {"--", "+"},  {"*=", "*"},    {"|=", "|"},
      {"&=", "&"}, {"^=", "^"}, {"&&", "&&"}, {"||", "||"}, {"max", "max"}, {"min", "min"}};
  const std::string line = source_line(place.file, place.line).value_or("+=");
  // The update that ends a reduction has the line of its directive.
  if (const size_t clause = line.find("reduction("); clause != std::string::npos)
    for (const std::string_view name : {"max", "min", "&&", "||", "+", "*", "&", "|", "^"})
      if (squeezed(line.substr(clause)).starts_with(fmt::format("reduction({}", name)))
        return name;
  for (const auto& [sign, name] : kSigns)
    if (line.find(sign) != std::string::npos)
      return name;
  return line.find(" + ") != std::string::npos   ? "+"
         : line.find(" * ") != std::string::npos ? "*"
                                                 : "OPERATOR";
}

std::string advise_reduction(const RaceGroup& group, const std::string& name) {
  const Race& race = *group.example;
  const Subject& subject = race.subject;
  const std::string_view sign = reduction_operator(race.writer().where().place);
  if (!subject.is_scalar && race.writer().site->has_several_addresses)
    return fmt::format(
        "put `#pragma omp atomic` before the update, or add reduction({}: {})", sign,
        subject.mapping && !subject.variable.empty() ? subject.mapping->clause.item : name);
  // If only the threads of one team race, each team has its own variable. If only teams race, their
  // threads have already reduced.
  const bool has_several_teams = race.later.author.launch->teams > 1;
  const char* const construct = !group.is_within_team ? "the `teams` construct"
                                : !group.crosses_teams && (has_several_teams || !subject.mapping)
                                    ? "the `parallel` construct"
                                    : "the construct";
  return fmt::format("add reduction({}: {}) to {}, or put `#pragma omp atomic` before the update",
                     sign, name, construct);
}

}  // namespace

std::string advise(const RaceGroup& group) {
  const Race& race = *group.example;
  if (race.later.sites().dialect() != Dialect::kOpenMp ||
      race.earlier.sites().dialect() != Dialect::kOpenMp)
    return advise_for_cuda(group);
  const std::string name = race.subject.variable.empty() ? "..." : race.subject.variable;
  const Whereabouts& writer = race.writer().where();
  const Whereabouts& other = race.other().where();
  const bool is_one_line = !other.has_own_line || is_same_line(writer.place, other.place);
  const bool is_one_variable = race.subject.is_scalar || !race.writer().site->has_several_addresses;

  if (race.distance == Distance::kOtherKernel)
    return fmt::format(
        "order the two regions with depend(inout: {}) on both, or with a `#pragma omp taskwait` "
        "between them",
        name);
  if (race.later.site->is_under_lock && race.earlier.site->is_under_lock)
    return group.is_within_team
               ? "guard both with the same lock, or give both `critical` constructs the same name"
               : "`critical` and locks exclude only the threads of one team: use `#pragma omp "
                 "atomic` or a reduction";
  if (!writer.has_own_line && line_mentions(writer.place, "lastprivate"))
    return fmt::format(
        "clang has every thread copy its own value back for lastprivate({}) here: take the clause "
        "away, and store the value in the last iteration",
        name);
  if (race.is_same_value)
    return "let one thread store it, or use `#pragma omp atomic write`";
  if (is_atomic(race.later.use) && is_atomic(race.earlier.use))
    return "give the atomic operation the whole device as its scope, and not one team";
  if (is_atomic(race.later.use) || is_atomic(race.earlier.use))
    return "make the other access atomic too, or keep the two apart with a barrier or in separate "
           "regions";
  if (group.is_update() && (is_one_line || is_one_variable))
    return advise_reduction(group, name);
  if (group.has_two_writers &&
      (group.reads_after_writing ? is_one_variable || race.writer().site->is_contended
                                 : is_one_line))
    return fmt::format(
        "give each thread its own copy, with private({}) or by declaring it inside the loop{}",
        name,
        group.reads_after_writing
            ? ""
            : "; if any thread's value will do, use `#pragma omp atomic write`");
  if (is_one_line)
    return "one iteration uses what another writes: write the results to a second array, or run "
           "this loop in one thread";
  if (group.crosses_teams)
    return "teams cannot wait for each other: put the two steps in separate target regions";
  return "put `#pragma omp barrier` between the two, or remove a nowait that takes one away";
}

void excuse(Finding& finding, std::string_view rule, std::string_view reason) {
  finding.severity = Severity::kExcused;
  finding.notes.push_back({fmt::format("the rule `{}` excuses it: {}", rule, reason)});
  finding.advice = "to settle it, make a checking build with `tenure cc --check`";
}

bool line_mentions(const SourceFrame& place, std::string_view words) {
  return squeezed(source_line(place.file, place.line).value_or("")).find(squeezed(words)) !=
         std::string::npos;
}

}  // namespace tenure::check
