#include "check/watch/kernel_checks.h"

#include <fmt/core.h>

#include <utility>

#include "check/data/host_observer.h"
#include "check/data/stale.h"
#include "check/events/driver_listener.h"
#include "check/events/execution_mode.h"
#include "check/report/findings.h"
#include "check/report/source_files.h"
#include "check/watch/team_checks.h"
#include "check/words/advice.h"
#include "check/words/fortran_source.h"
#include "common/os/messages.h"

namespace tenure::check {
namespace {

static_assert(hints::kUnsetWord == kUnsetWord);

/// A thread that goes on with zeros may never end.
constexpr uint64_t kMostMistakes = 20'000;

/// libgomp runs one kernel at a time on its stacks. And at a `parallel` directive, GCC has each
/// team copy the shared scalars in and out, whether or not they change.
bool is_made_by_gcc(const Race& race) {
  DriverListener* const libgomp = driver_listener;
  if (libgomp == nullptr || race.subject.mapping || !libgomp->is_scratch(race.subject.identity))
    return false;
  const SourceFrame& place = race.writer().where().place;
  return race.distance == Distance::kOtherKernel ||
         (race.is_same_value && (line_mentions(place, "$omp") || line_mentions(place, "#pragma")));
}

bool stops_launch(FindingKind kind) {
  return kind == FindingKind::kBarrier || kind == FindingKind::kStackOverflow ||
         kind == FindingKind::kMisaligned;
}

std::optional<Address> find_address(const KernelLaunch& kernel, std::string_view symbol) {
  const std::optional<KernelLaunch::Variable> variable = kernel.find_variable(symbol);
  return variable ? std::optional(variable->address) : std::nullopt;
}

PlainCode describe_code(const KernelLaunch& kernel) {
  const std::optional<ExecutionMode> mode = execution_mode(kernel);
  return {.hides = kernel.hides,
          .is_made_parallel = mode == ExecutionMode::kGenericSpmd,
          .runs_in_step = mode == ExecutionMode::kSpmd || mode == ExecutionMode::kGenericSpmd};
}

}  // namespace

KernelChecks::KernelChecks(Checker& checker, const KernelLaunch& kernel,
                           std::shared_ptr<NamedLaunch> launch, std::vector<StrayPointer> strays)
    : checker_(checker),
      launch_(std::move(launch)),
      strays_(std::move(strays)),
      hints_(find_address(kernel, hints::kVariable)),
      unset_source_(find_address(kernel, hints::kUnsetVariable)),
      code_(describe_code(kernel)) {}

std::unique_ptr<TeamObserver> KernelChecks::observe_teams() {
  return std::make_unique<TeamChecks>(*this);
}

const Target& KernelChecks::target_at(Address address) {
  const std::lock_guard lock(mutex_);
  if (const auto after = targets_.upper_bound(address);
      after != targets_.begin() && std::prev(after)->second.holds(address))
    return std::prev(after)->second;
  Target target = make_target(address);
  return targets_.emplace(target.begin, std::move(target)).first->second;
}

Target KernelChecks::make_target(Address address) {
  const std::optional<Allocation> allocation = checker_.memory().find(address);
  Watched& memory = allocation ? checker_.watch(*allocation) : checker_.watch_host(address);
  touched_.try_emplace(memory.base, &memory, allocation);
  if (!allocation)
    return {memory.base, memory.bytes, &memory};

  const Mappings::Stretch stretch = checker_.mappings().around(address);
  const Address begin = std::max(stretch.begin, memory.base);
  Target target{begin, std::min(stretch.end, memory.base + memory.bytes) - begin};
  if (!allocation->is_writable)
    return target;
  target.contents = &memory;
  target.mapping = stretch.mapping;
  if (target.mapping && begin == stretch.begin && findings::is_wanted(FindingKind::kStale))
    compare_with_host(target);
  return target;
}

void KernelChecks::count_team() {
  using namespace std::chrono_literals;
  const uint64_t done = teams_begun_.fetch_add(1, std::memory_order_relaxed);
  const Timer::duration elapsed = Timer::now() - start_;
  if (elapsed < next_progress_.load(std::memory_order_relaxed))
    return;
  next_progress_ = elapsed + 200ms;
  findings::show_progress(fmt::format("checking {}: team {} of {}, {} s", launch_->sites->title(),
                                      done + 1, launch_->teams, elapsed / 1s));
}

bool KernelChecks::note_mistake(const Actor& actor, LaneSet lanes, const Mistake& mistake,
                                Address address) {
  Finding finding =
      finding_for(launch_->sites->dialect() == Dialect::kOpenMp ? mistake : in_cuda_terms(mistake),
                  launch_->sites->title());
  const std::lock_guard lock(mutex_);
  if (++mistake_count_ == kMostMistakes)
    findings::note_limit("a kernel was stopped after 20,000 wrong accesses");
  if (stops_launch(finding.kind) || mistake_count_ >= kMostMistakes)
    was_stopped_ = true;
  const auto [known, is_new] = mistakes_.try_emplace({actor.site, finding.kind}, findings_.size());
  if (!is_new) {
    findings_[known->second].count += std::popcount(lanes);
    return !was_stopped_;
  }

  finding.count = std::popcount(lanes);
  actor.where().lead(finding, "by " + actor.name());
  name_faulty_address(finding, address, checker_.memory(), checker_.mappings(), strays_);
  findings_.push_back(std::move(finding));
  return !was_stopped_;
}

void KernelChecks::stop_with(Finding finding) {
  const std::lock_guard lock(mutex_);
  finding.context = launch_->sites->title();
  findings_.push_back(std::move(finding));
  was_stopped_ = true;
}

void KernelChecks::note_positions(uint64_t team, std::span<const Team::Position> positions) {
  std::map<std::string, uint32_t> threads_by_place;
  for (const auto& [threads, stack] : positions) {
    const SourceFrame place = launch_->sites->locate(stack).place;
    threads_by_place[place.is_known() ? fmt::format("{}:{}", short_path(place.file), place.line)
                                      : "code with no line"] += threads;
  }
  const std::lock_guard lock(mutex_);
  for (const auto& [place, threads] : threads_by_place)
    positions_[team] += fmt::format("\n  team {} has {} thread{} at {}", team, threads,
                                    threads == 1 ? "" : "s", place);
}

void KernelChecks::collect(std::vector<Race> races, std::vector<UnsetUse> unset_uses,
                           std::vector<Finding> findings) {
  const std::lock_guard lock(mutex_);
  for (Race& race : races) {
    // Workers find the same races. That of the first team stands for all.
    const auto known =
        std::ranges::find_if(races_, [&](const Race& other) { return is_same_race(race, other); });
    if (known == races_.end()) {
      races_.push_back(std::move(race));
      continue;
    }
    race.count = known->count += race.count;
    if (race.later.author.team < known->later.author.team)
      *known = std::move(race);
  }
  std::ranges::move(unset_uses, std::back_inserter(unset_uses_));
  std::ranges::move(findings, std::back_inserter(findings_));
}

void KernelChecks::report_findings() {
  // A site is known to seed a compare-and-swap only after its first use.
  const auto is_seed = [](const Actor& actor) {
    return actor.use == Use::kRead && actor.site->seeds_swap;
  };
  std::erase_if(races_,
                [&](const Race& race) { return is_seed(race.later) || is_seed(race.earlier); });
  settle_same_values(races_);
  std::erase_if(races_, is_made_by_gcc);
  if (!hints_) {
    apply_excuses(code_, races_);
    for (UnsetUse& use : unset_uses_)
      if (const auto found = excuse_access(*use.reader, use.subject);
          found && !code_.hides.only_widths)
        excuse(use.finding, found->rule, found->reason);
  }
  findings::report_all(std::move(findings_));
  for (UnsetUse& use : unset_uses_)
    if (use.contents != nullptr && use.contents->holds_copied_gaps)
      if (const std::optional<Actor> writer =
              checker_.writers_in(static_cast<Watched&>(*use.contents))(use.offset);
          writer && writer->author.launch != launch_)
        use.blame_copy_by(*writer);
  report_unset_uses(std::move(unset_uses_));
  if (driver_listener != nullptr && is_host_seen())
    std::ranges::for_each(races_, name_by_fortran_source);
  report_races(races_);
}

bool KernelChecks::holds_host_up() const {
  return launch_->after.promise && launch_->after.promise->is_deferred && is_host_seen();
}

void KernelChecks::note_polling() {
  if (holds_host_up() && !is_polling_.exchange(true))
    host_observer->kernel_polls(true);
}

void KernelChecks::settle_results() {
  for (const auto& [begin, target] : targets_) {
    if (!target.mapping)
      continue;
    const uint64_t offset = begin - target.contents->base;
    if (is_host_seen() && target.was_written)
      host_observer->kernel_wrote(*target.mapping);
    // Nothing tells whether the host needs the rest, and scratch is seldom read to its last
    // element.
    else if (!is_host_seen() && target.was_read && !target.was_written)
      target.contents->read(offset, offset + target.bytes);
  }
}

void KernelChecks::tell_of_host_memory() {
  std::map<std::pair<SiteId, bool>, std::vector<Range>> uses;
  for (const auto& [base, held] : touched_) {
    if (base >= kHostAddressEnd)
      break;
    Watched& memory = *held.first;
    for_each_cell_of(*launch_, memory.shadow, memory.bytes,
                     [&](uint64_t offset, uint32_t bytes, Use use, SiteId site) {
                       std::vector<Range>& ranges = uses[{site, is_write(use)}];
                       if (ranges.empty() || ranges.back().end != memory.base + offset)
                         ranges.push_back(Range::at(memory.base + offset));
                       ranges.back().end += bytes;
                     });
  }
  const Sites& sites = *launch_->sites;
  for (const auto& [key, ranges] : uses) {
    const auto [site, writes] = key;
    host_observer->kernel_used(ranges,
                               {.promise = launch_->after.promise,
                                .writes = writes,
                                .note = {fmt::format("{} {} it, with `nowait`", sites.title(),
                                                     writes ? "writes" : "reads"),
                                         sites.locate(sites[site]).place}});
  }
}

Past KernelChecks::finish(bool has_faulted) {
  if (has_faulted && !is_stopped())
    findings::note_limit("a kernel did not run to its end");
  if (Timer::now() - start_ >= std::chrono::seconds(1))
    findings::show_progress("");
  checker_.history().end_launch(*launch_);
  report_findings();
  for (const auto& [base, held] : touched_)
    report_copy_verdict(check_against_copies(checker_.history(), held.first->shadow, *launch_),
                        *held.first, checker_.mappings());
  settle_results();
  if (holds_host_up())
    tell_of_host_memory();
  if (is_polling_)
    host_observer->kernel_polls(false);
  if (is_stopped())
    checker_.assume_all_set();
  if (!positions_.empty()) {
    std::string text = "interrupted in " + launch_->sites->title();
    for (const auto& [team, lines] : positions_)
      text += lines;
    print_note(text);
  }
  Past past{launch_->after.work};
  past.work.add(*launch_->id);
  return past;
}

}  // namespace tenure::check
