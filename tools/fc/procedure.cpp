#include "tools/fc/procedure.h"

#include <algorithm>

namespace tenure::fc {
namespace {

/// They read their first argument.
constexpr std::string_view kSendingCalls[] = {"mpi_allreduce", "mpi_reduce", "mpi_send",
                                              "mpi_isend",     "mpi_gather", "mpi_allgather"};

/// Other procedures are not looked into. What a region has accumulated is taken to be meant for
/// them, and anything else to be set by them.
cc::Effect effect_of(const Procedure& procedure, const Procedure::Step& step,
                     const Procedure::Copy& copy) {
  const std::string& variable = copy.variable;
  const bool is_dummy = procedure.dummies.contains(variable);
  const bool leaves =
      step.passes.contains(variable) || (step.returns && !procedure.locals.contains(variable));
  if (step.reads.contains(variable) || (step.returns && is_dummy) || (leaves && copy.accumulates))
    return cc::Effect::kReads;
  return step.may_set.contains(variable) || leaves ||
                 (step.is_call && !is_dummy && !copy.accumulates)
             ? cc::Effect::kMaySet
             : cc::Effect::kNone;
}

}  // namespace

void Procedure::note_argument(Step& call, std::string_view callee, std::string variable,
                              bool is_first) {
  const auto is_callee = [&](std::string_view name) { return callee.starts_with(name); };
  const bool is_read = (is_first && std::ranges::any_of(kSendingCalls, is_callee)) ||
                       callee.starts_with("_FortranAioOutput") ||
                       (callee.starts_with("_gfortran_transfer_") && callee.ends_with("_write"));
  (is_read ? call.reads : call.is_call ? call.passes : call.may_set).insert(std::move(variable));
}

void Procedure::add_notes_to(std::vector<cc::ScalarNote>& notes) const {
  for (const Copy& copy : copies) {
    if (!copy.write)
      continue;
    const std::optional<size_t> read = cc::find_read(
        copy.region, [&](size_t step) { return effect_of(*this, steps[step], copy); },
        [&](size_t step) { return steps[step].next; });
    const int line = steps[copy.region].position.line;
    if (read)
      notes.push_back({copy.name, copy.file, line, *copy.write, steps[*read].position});
    else if (copy.racing_write)
      notes.push_back({copy.name, copy.file, line, *copy.racing_write, {}});
  }
}

}  // namespace tenure::fc
