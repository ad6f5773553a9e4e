// docs/kernel-costs.md gives users the thresholds that are here.

#include "check/costs/advice.h"

#include <fmt/core.h>

#include <cstdlib>
#include <set>
#include <utility>

#include "check/costs/source_hints.h"
#include "check/costs/words.h"
#include "common/base/text.h"

namespace tenure::check {
namespace {

class Adviser {
 public:
  explicit Adviser(const KernelCost& kernel)
      : kernel_(kernel),
        launches_(kernel.launches),
        footprint_(launches_.largest.footprint),
        construct_(kernel.place),
        workforce_(kernel.workforce()),
        words_(kernel) {
    for (const LineCost& line : kernel.lines) {
      own_.instructions += line.is_runtimes ? 0 : line.instructions;
      own_.lanes += line.is_runtimes ? 0 : line.lanes;
    }
    for (const AccessCost& access : kernel.accesses)
      if (access.is_global() && !access.is_runtimes)
        own_traffic_.add(access.traffic);
  }

  std::vector<Advice> advise() && {
    // Its grid and its code are made for the checker. Only where its lanes go is the program's.
    if (launches_.is_checking_build) {
      look_at_accesses();
      return std::move(advice_);
    }
    // A few steps take less than the launch does, however they are arranged.
    if (own_.lanes >= 5000 * launches_.count || own_traffic_.bytes >= 4096 * launches_.count) {
      if (!look_at_workforce() && !look_at_mode())
        look_at_idle_lanes();
      look_at_accesses();
    }
    look_at_occupancy();
    look_at_scratch();
    return std::move(advice_);
  }

 private:
  bool say(std::string text, SourceFrame place = {}, std::optional<size_t> access = {}) {
    advice_.push_back({std::move(text), std::move(place), access});
    return true;
  }

  std::string collapse_clause() const {
    return fmt::format("collapse({})", construct_.collapsed_loops() + 1);
  }
  bool can_collapse() const { return construct_.nested_loops() > construct_.collapsed_loops(); }

  // The grid. Each of these says whether it gave advice.

  bool look_at_workforce() {
    const uint64_t in_a_team = workforce_.threads / workforce_.teams;
    if (launches_.warps_are_threads && own_traffic_.repeats > own_traffic_.lanes * 9 / 10)
      return say(
          fmt::format("all {} lanes of a warp do the same, since GCC gives a whole warp to each "
                      "thread: add `{}` "
                      "to the innermost loop's directive",
                      launches_.warp_size, construct_.has("acc") ? "vector" : "simd"));
    if (words_.is_openmp && in_a_team <= 1 && workforce_.teams == 1)
      return say(fmt::format(
          "one thread does all the work: write `target teams distribute {}` before its loop",
          words_.parallel_loop));
    if (words_.is_openmp && in_a_team <= 1 && !construct_.has("thread_limit") &&
        !construct_.has("parallel"))
      return say(fmt::format("only one thread of each team works: add `{}` after `distribute`",
                             words_.parallel_loop));
    return look_at_teams() || look_at_threads(in_a_team);
  }

  /// If each thread has little to do, the problem is small, and no other grid would help.
  bool look_at_teams() {
    // clang gives several iterations to each thread of a narrow team, and none to the other teams.
    const uint64_t launched = launches_.largest.teams.volume() * launches_.largest.threads.volume();
    const uint64_t threads =
        launches_.mode == ExecutionMode::kSpmd && launched <= 8 * workforce_.threads
            ? launched * launches_.count
            : kernel_.busiest.threads;
    if (2 * workforce_.teams > footprint_.multiprocessors ||
        (own_.lanes < 500 * threads && own_traffic_.bytes < 256 * threads))
      return false;
    const auto fill = [&](uint64_t count, std::string_view noun, std::string_view remedy) {
      return say(fmt::format("{} fill{} {} of {} {}s: {}", count_of(count, noun),
                             count == 1 ? "s" : "", workforce_.teams, footprint_.multiprocessors,
                             words_.multiprocessor, remedy));
    };
    if (!words_.is_openmp)
      return fill(workforce_.teams, "block", "launch more blocks, and give each thread less to do");
    if (!construct_.is_known())
      return fill(workforce_.threads, "thread",
                  "share out more iterations, with `teams distribute` or collapse(2)");
    if (!construct_.has("teams") && !construct_.has("acc"))
      return fill(1, "team", "add `teams distribute` to the construct");
    if (construct_.has("num_teams"))
      return fill(workforce_.teams, "team", "raise num_teams, or leave it out");
    if (!construct_.has("parallel") && !construct_.has("loop"))
      return fill(workforce_.teams, "team", "distribute a longer loop, or several with `collapse`");
    return fill(kernel_.iterations != 0 ? kernel_.iterations : workforce_.threads,
                kernel_.iterations != 0 ? "iteration" : "thread",
                can_collapse() ? "add " + collapse_clause()
                               : fmt::format("share out an inner loop too, with `{}` there and "
                                             "`teams distribute` here, or give it a larger problem",
                                             words_.parallel_loop));
  }

  bool look_at_threads(uint64_t in_a_team) {
    if (in_a_team > 16 || workforce_.teams == 1)
      return false;
    const uint64_t threads = launches_.largest.threads.volume();
    const char* const remedy =
        !words_.is_openmp ? (threads <= 16 ? "launch blocks of 128 or 256 threads"
                                           : "give work to all the threads of a block")
        : construct_.has("thread_limit") || construct_.has("num_threads")
            ? "raise thread_limit and num_threads, or leave them out"
            : "collapse the short inner loop with the outer one, in one combined construct";
    return say(fmt::format("only {} of each {} work{}, and a {} has {} lanes: {}",
                           count_of(in_a_team, "thread"), words_.team, in_a_team == 1 ? "s" : "",
                           words_.warp, launches_.warp_size, remedy));
  }

  bool look_at_mode() {
    if (launches_.mode != ExecutionMode::kGeneric)
      return false;
    uint64_t overhead = 0;
    for (const LineCost& line : kernel_.lines)
      overhead += line.is_runtimes || line.most_lanes <= 1 ? line.instructions : 0;
    if (3 * overhead >= kernel_.instructions)
      say(fmt::format(
          "the kernel is in generic mode, and {} of its instructions are the device runtime's or "
          "the main thread's alone: move the code between `teams` and `parallel` into the loop, "
          "and "
          "write one `teams distribute {}`",
          percent(static_cast<double>(overhead) / kernel_.instructions), words_.parallel_loop));
    return true;
  }

  void look_at_idle_lanes() {
    // In so small a launch, the last warp alone would spoil the average.
    if (workforce_.threads < 4 * launches_.warp_size)
      return;
    const uint64_t present =
        std::min<uint64_t>(launches_.warp_size, workforce_.threads / workforce_.teams);
    const auto idle = [&](const LineCost& line) -> uint64_t {
      const uint64_t slots = line.instructions * present;
      // Lanes that wait for others to retry an atomic are told of with that.
      const bool has_atomic = std::ranges::any_of(kernel_.accesses, [&](const AccessCost& access) {
        return access.collisions() != 0 && access.place.line == line.place.line &&
               access.place.file == line.place.file;
      });
      return !line.is_runtimes && !has_atomic && 10 * line.lanes <= 6 * slots ? slots - line.lanes
                                                                              : 0;
    };
    uint64_t all_idle = 0;
    for (const LineCost& line : kernel_.lines)
      all_idle += idle(line);
    if (4 * all_idle <= kernel_.instructions * present)
      return;
    const LineCost& worst = *std::ranges::max_element(kernel_.lines, {}, idle);
    say(fmt::format("{} of a {}'s {} lanes are active here, on average: neighbouring threads take "
                    "different branches or loop for different lengths, so give them work that is "
                    "alike",
                    (worst.lanes + worst.instructions / 2) / worst.instructions, words_.warp,
                    launches_.warp_size),
        worst.place);
  }

  // Memory.

  void look_at_accesses() {
    constexpr size_t kMostAdvised = 5;
    std::vector<std::tuple<uint64_t, size_t, std::string>> found;
    // Several kinds of access, such as one to each of a dozen arrays, may share one cause.
    std::map<std::pair<MemorySpace, bool>, uint64_t> waste_by_kind;
    const auto kind_of = [](const AccessCost& access) {
      return std::pair(access.space, access.access == Access::kUpdate);
    };
    for (size_t index = 0; const AccessCost& access : kernel_.accesses) {
      if (auto [waste, text] = judge(access); waste != 0 && !access.is_runtimes) {
        waste_by_kind[kind_of(access)] += waste;
        found.emplace_back(waste, index, std::move(text));
      }
      ++index;
    }
    std::ranges::stable_sort(found, std::greater(), [](const auto& one) { return get<0>(one); });
    // One variable that is used in one wrong way gets its advice once.
    std::set<std::tuple<std::string, MemorySpace, bool, std::optional<int64_t>>> advised;
    for (auto& [waste, index, text] : found) {
      const AccessCost& access = kernel_.accesses[index];
      const uint64_t of_its_kind = waste_by_kind[kind_of(access)];
      if (10 * of_its_kind >= kernel_.weight() && 100 * waste >= of_its_kind &&
          advised.size() < kMostAdvised &&
          advised
              .emplace(access.variable, access.space, access.access == Access::kUpdate,
                       access.traffic.worst.stride())
              .second)
        say(std::move(text), access.place, index);
    }
  }

  /// How much of the access's weight could be saved, which is zero if it is good enough, and how.
  using Verdict = std::pair<uint64_t, std::string>;

  Verdict judge(const AccessCost& access) const {
    if (access.access == Access::kUpdate)
      return access.is_global() ? judge_atomic(access) : Verdict();
    return access.is_global() ? judge_sectors(access) : judge_banks(access);
  }

  Verdict judge_sectors(const AccessCost& access) const {
    const Traffic& traffic = access.traffic;
    if (10 * traffic.steps < 18 * traffic.ideal_steps || traffic.excess() < 3 * traffic.requests ||
        (2 * traffic.steps < 5 * traffic.ideal_steps && is_used_whole(access)))
      return {};
    const std::string subject =
        fmt::format("neighbouring threads {} {}", verb_of(access), words_.array(access));
    if (2 * traffic.stray_steps > traffic.steps)
      return {traffic.excess(),
              subject +
                  " in separate allocations: keep the data in one array, with neighbouring "
                  "threads on neighbouring elements"};
    const std::optional<int64_t> stride = traffic.worst.stride();
    if (!stride || std::abs(*stride) <= traffic.worst.bytes)
      return {traffic.excess(),
              fmt::format("{} in scattered places, {:.0f} sectors at a time where {:.0f} would do: "
                          "sort or renumber the work, so that neighbours use neighbouring elements",
                          subject, static_cast<double>(traffic.steps) / traffic.requests,
                          static_cast<double>(traffic.ideal_steps) / traffic.requests)};
    return {traffic.excess(),
            fmt::format("{} {} bytes apart: {}", subject, grouped(std::abs(*stride)),
                        mend_stride(access, *stride))};
  }

  /// As with the two halves of complex numbers: the cache serves the second access.
  bool is_used_whole(const AccessCost& access) const {
    const std::optional<int64_t> stride = access.traffic.worst.stride();
    if (!stride || std::abs(*stride) > 64)
      return false;
    uint32_t used = 0;
    for (const AccessCost& other : kernel_.accesses)
      if (other.is_global() && other.variable == access.variable &&
          other.traffic.worst.stride() == stride)
        used |= other.traffic.used_bytes;
    return used == UINT32_MAX;
  }

  /// The line reads along one dimension and writes along another.
  bool is_transposing(const AccessCost& access) const {
    return std::ranges::any_of(kernel_.accesses, [&](const AccessCost& other) {
      const Traffic& traffic = other.traffic;
      return other.is_global() && other.access != access.access &&
             location_of(other.place) == location_of(access.place) &&
             traffic.requests == access.traffic.requests && 2 * traffic.excess() < traffic.steps &&
             traffic.bytes == access.traffic.bytes;
    });
  }

  std::string mend_stride(const AccessCost& access, int64_t stride) const {
    const bool has_loops = construct_.nested_loops() > 1;
    if (construct_.has("schedule(static,") && !has_loops)
      return "write schedule(static, 1), or leave the clause out";
    if (std::abs(stride) <= 64)
      return fmt::format(
          "give each member of a {} an array of its own, or make the short index the {}",
          words_.is_fortran ? "derived type" : "structure", words_.is_fortran ? "last" : "first");
    const char* const index = words_.is_fortran ? "first" : "last";
    std::string remedy =
        !words_.is_openmp ? fmt::format("let {} run over the {} index",
                                        words_.is_fortran ? "threadIdx%x" : "threadIdx.x", index)
        : can_collapse()  ? "swap the two loops, or collapse them"
        : has_loops
            ? fmt::format("swap the loops, so that the innermost runs over the {} index", index)
            : fmt::format(
                  "let the parallel loop run over the {} index, or store the array "
                  "the other way round",
                  index);
    if (16 * access.traffic.bytes < access.traffic.variable_bytes * kernel_.launches.count)
      return "if this is an edge of the array, as a halo is, that cannot be helped; otherwise " +
             remedy;
    if (is_transposing(access))
      remedy += "; if that spoils the line's other access, go through a tile in shared memory";
    return remedy;
  }

  Verdict judge_banks(const AccessCost& access) const {
    const Traffic& traffic = access.traffic;
    const std::optional<int64_t> stride = traffic.worst.stride();
    // Lanes that go to random banks take three or four passes, and nothing can be done about it.
    if (10 * traffic.steps < (stride ? 18 : 50) * traffic.ideal_steps)
      return {};
    const std::string conflict =
        fmt::format("so bank conflicts take {:.0f} passes where {:.0f} would do",
                    static_cast<double>(traffic.steps) / traffic.requests,
                    static_cast<double>(traffic.ideal_steps) / traffic.requests);
    const std::string subject =
        fmt::format("neighbouring threads {} {}", verb_of(access), words_.array(access));
    if (!stride)
      return {traffic.excess(),
              fmt::format("{} in few of the banks, {}: pad its rows by one element", subject,
                          conflict)};
    return {traffic.excess(),
            fmt::format("{} {} bytes apart, {}: {}", subject, grouped(std::abs(*stride)), conflict,
                        std::abs(*stride) >= 32
                            ? "pad its rows by one element"
                            : "let neighbouring threads take neighbouring elements")};
  }

  Verdict judge_atomic(const AccessCost& access) const {
    const Traffic& traffic = access.traffic;
    const bool is_one_address = traffic.lowest == traffic.highest &&
                                traffic.bytes == traffic.requests * traffic.worst.bytes;
    const std::string name = access.variable.empty() ? "..." : access.variable;
    const std::string remedy =
        !words_.is_openmp
            ? "combine within each block in shared memory, and then let one thread of "
              "it do the atomic"
        : is_one_address ? fmt::format("use a reduction clause, such as reduction(+: {})", name)
                         : "use a reduction over the array, or give each team a copy of its own";
    const std::string target = access.variable.empty() ? "one address"
                               : is_one_address        ? access.variable
                                                       : "one element of " + words_.array(access);
    if (traffic.repeats >= 3 * (traffic.lanes - traffic.repeats))
      return {traffic.repeats,
              fmt::format(
                  "{} threads of a {} at a time aim an atomic at {}, and must take turns: {}",
                  traffic.lanes / (traffic.lanes - traffic.repeats), words_.warp, target, remedy)};
    // AMD's compiler combines the lanes, and the first then updates for all.
    const auto line = std::ranges::find_if(kernel_.lines, [&](const LineCost& one) {
      return !one.is_runtimes && location_of(one.place) == location_of(access.place);
    });
    if (launches_.vendor == Vendor::kAmd && words_.is_openmp && is_one_address &&
        access.place.is_known() && line != kernel_.lines.end() && line->most_lanes >= 16)
      return {traffic.requests * line->most_lanes,
              fmt::format("every wave aims an atomic at {}, and they must take turns: {}", target,
                          remedy)};
    return {};
  }

  // Resources.

  void look_at_occupancy() {
    const OccupancyLimit limit = kernel_.occupancy_limit();
    if (kernel_.occupancy().value_or(1) > 0.25 ||
        2 * footprint_.residency.teams() > footprint_.residency.by_size)
      return;
    const std::string occupancy = percent(*kernel_.occupancy());
    if (limit == OccupancyLimit::kSharedMemory)
      say(fmt::format(
          "{} of shared memory for each {} holds occupancy to {}: use smaller tiles, or "
          "let more threads share them",
          format_size(footprint_.shared_bytes), words_.team, occupancy));
    else if (limit == OccupancyLimit::kRegisters)
      say(
          fmt::format("{} registers for each thread hold occupancy to {}: split the kernel, unroll "
                      "less, or keep fewer values at a time",
                      *footprint_.registers, occupancy));
  }

  void look_at_scratch() {
    if (footprint_.scratch_bytes.value_or(0) >= 512)
      say(fmt::format(
          "each thread has {} of scratch, which is as slow as global memory: shrink its private "
          "arrays or index them by constants, let calls be inlined, and build with -O2",
          format_size(*footprint_.scratch_bytes)));
  }

  const KernelCost& kernel_;
  const Launches& launches_;
  const Footprint& footprint_;
  const Construct construct_;
  const Turnout workforce_;
  const Words words_;
  /// Sums over what is not the device runtime's.
  LineCost own_;
  Traffic own_traffic_;
  std::vector<Advice> advice_;
};

}  // namespace

std::vector<Advice> advise(const KernelCost& kernel) { return Adviser(kernel).advise(); }

}  // namespace tenure::check
