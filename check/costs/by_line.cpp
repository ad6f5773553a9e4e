#include "check/costs/by_line.h"

#include <utility>

#include "check/costs/source_hints.h"

namespace tenure::check {
namespace {

struct Instruction {
  std::string_view function;
  uint64_t times = 0;
  uint64_t lanes = 0;
  Turnout turnout;

  SourceFrame place;
  bool is_runtimes = false;
};
using Instructions = std::map<CodeAddress, Instruction>;

Instructions list_instructions(const Counts& counts) {
  Instructions all;
  for (const auto& [key, run] : counts.runs) {
    for (const CodeAddress code : run.code) {
      Instruction& instruction = all[code];
      instruction.function = run.function;
      instruction.times += run.times;
      instruction.lanes += run.lanes;
      // Only an indirect branch leads into the middle of a run.
      instruction.turnout = std::max(instruction.turnout, run.turnout);
    }
  }
  return all;
}

/// Who executed the program's own instruction that threads executed most often. An access is the
/// better witness, since the optimiser moves arithmetic to where idle threads do it too.
Turnout find_workforce(const Instructions& instructions, const Counts& counts) {
  using Witness = std::tuple<bool, uint64_t, Turnout>;
  const auto witness = [](const Instruction& one) {
    return Witness(!one.is_runtimes, one.lanes, one.turnout);
  };
  Witness any;
  for (const auto& [code, instruction] : instructions)
    any = std::max(any, witness(instruction));
  Witness access;
  for (const auto& [key, traffic] : counts.traffic)
    if (const auto found = instructions.find(get<CodeAddress>(key));
        found != instructions.end() && 2 * traffic.repeats < traffic.lanes)
      access = std::max(access, witness(found->second));
  const bool is_telling = get<bool>(access) && 16 * get<uint64_t>(access) >= get<uint64_t>(any);
  return get<Turnout>(is_telling ? access : any);
}

/// A short loop gets just enough teams for a thread to each iteration, though clang may then deal
/// the iterations out otherwise. Zero if no instruction of the workers ran that many times.
uint64_t find_iterations(const Instructions& instructions, Turnout workers,
                         const Launches& launches) {
  const uint64_t team = launches.largest.threads.volume();
  const uint64_t most = launches.largest.teams.volume() * team;
  std::map<uint64_t, int> votes = {{0, 0}};
  for (const auto& [code, instruction] : instructions) {
    const uint64_t times = instruction.lanes / launches.count;
    if (instruction.turnout == workers && launches.have_one_size && most - times < team)
      ++votes[times];
  }
  return std::ranges::max_element(votes, {}, [](auto vote) { return vote.second; })->first;
}

class LineAdder {
 public:
  void add(const CountedKernel& kernel) {
    const Counts counts = kernel.counts();
    Instructions instructions = list_instructions(counts);
    locate(instructions, kernel.sites());
    const Launches launches = kernel.launches();
    add_launches(launches);
    add_instructions(instructions);
    const Turnout turnout = find_workforce(instructions, counts);
    cost_.busiest.threads += turnout.threads;
    cost_.busiest.teams += turnout.teams;
    cost_.iterations = std::max(cost_.iterations, find_iterations(instructions, turnout, launches));
    for (const auto& [key, traffic] : counts.traffic) {
      const auto& [code, space, access, variable] = key;
      add_traffic(instructions[code], space, access, variable, traffic);
    }
  }

  KernelCost finish() && {
    for (auto& [key, line] : lines_)
      cost_.lines.push_back(std::move(line));
    for (auto& [key, access] : accesses_)
      cost_.accesses.push_back(std::move(access));
    if (cost_.launches.is_gccs())
      place_at_dearest_line();
    return std::move(cost_);
  }

 private:
  using LineKey = std::tuple<std::string, int, bool>;

  static LineKey key_of(const Instruction& instruction) {
    return {instruction.place.file, instruction.place.line, instruction.is_runtimes};
  }

  void locate(Instructions& instructions, const Sites& sites) {
    const SourceFrame& region = sites.region();
    cost_.place = region;
    const Instruction* before = nullptr;
    std::string routine;
    for (auto& [code, instruction] : instructions) {
      const Whereabouts where = sites.locate({{code, instruction.function}});
      if (std::exchange(routine, where.routine) != where.routine)
        before = nullptr;
      if (where.has_line) {
        instruction.place = {where.place.file, where.place.line};
        instruction.is_runtimes = where.is_in_runtime || !where.has_own_line ||
                                  is_directive(where.place) || is_of_gccs_runtime(where.place);
        before = &instruction;
        place_kernel(where, region);
      } else if (before != nullptr) {
        // The optimiser has made it from several lines.
        instruction.place = before->place;
        instruction.is_runtimes = before->is_runtimes;
      } else {
        instruction.is_runtimes = where.is_in_runtime;
      }
    }
  }

  /// A region's symbol has its line but not its file, which the directive's own code tells best.
  void place_kernel(const Whereabouts& where, const SourceFrame& region) {
    const bool is_at_directive = where.place.line == region.line && !where.has_own_line;
    if (is_at_directive || (!cost_.place.is_known() && where.place.function == region.function &&
                            !where.is_in_runtime))
      cost_.place = {where.place.file, region.line != 0 ? region.line : where.place.line, 0,
                     region.function};
  }

  /// GCC's symbols have no line, and it gives a kernel's entry that of some later statement.
  void place_at_dearest_line() {
    const auto dearest = std::ranges::max_element(cost_.lines, {}, [&](const LineCost& line) {
      return line.is_runtimes || line.place.file != cost_.place.file ? 0 : line.weight;
    });
    if (dearest != cost_.lines.end() && dearest->place.file == cost_.place.file)
      cost_.place.line = region_around(dearest->place).line;
  }

  void add_launches(const Launches& launches) {
    if (cost_.launches.count == 0) {
      cost_.launches = launches;
      return;
    }
    cost_.launches.add(launches.count, launches.largest);
    cost_.launches.have_one_size &= launches.have_one_size;
    cost_.launches.may_vary |= launches.may_vary;
  }

  void add_instructions(const Instructions& instructions) {
    for (const auto& [code, instruction] : instructions) {
      LineCost& line = line_of(instruction);
      line.instructions += instruction.times;
      line.weight += instruction.times;
      line.lanes += instruction.lanes;
      line.most_lanes = std::max(line.most_lanes, instruction.lanes / instruction.times);
      cost_.instructions += instruction.times;
      cost_.lanes += instruction.lanes;
    }
  }

  void add_traffic(const Instruction& instruction, MemorySpace space, Access access,
                   const std::string& mapped_name, const Traffic& traffic) {
    // The optimiser may move the program's own access to a directive's line.
    const bool is_runtimes =
        instruction.is_runtimes &&
        (mapped_name.empty() || space == MemorySpace::kShared || access == Access::kUpdate);
    const std::string variable = mapped_name.empty() && !is_runtimes
                                     ? array_named_at(instruction.place, access)
                                     : mapped_name;
    const AccessCost part{instruction.place, space, access, variable, is_runtimes, traffic};
    line_of(instruction).weight += part.weight();
    const auto [known, is_new] =
        accesses_.try_emplace({key_of(instruction), space, access, variable}, part);
    if (!is_new)
      known->second.traffic.add(traffic);
  }

  LineCost& line_of(const Instruction& instruction) {
    return lines_.try_emplace(key_of(instruction), instruction.place, instruction.is_runtimes)
        .first->second;
  }

  KernelCost cost_;
  std::map<LineKey, LineCost> lines_;
  std::map<std::tuple<LineKey, MemorySpace, Access, std::string>, AccessCost> accesses_;
};

}  // namespace

KernelCost sum_by_line(std::span<const CountedKernel* const> copies) {
  LineAdder adder;
  for (const CountedKernel* const kernel : copies)
    adder.add(*kernel);
  return std::move(adder).finish();
}

}  // namespace tenure::check
