#include "sim/checks/sites.h"

#include <algorithm>

#include "check/report/source_files.h"
#include "common/base/immortal.h"
#include "common/base/kernel_names.h"
#include "sim/checks/statements.h"

namespace tenure::sim::checks {
namespace {

constexpr size_t kMostCallers = 3;

bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

bool is_in_any(const SourceFrame& frame, std::initializer_list<std::string_view> folders) {
  return std::ranges::any_of(folders, [&](auto folder) { return contains(frame.file, folder); });
}

bool is_of_runtime(const SourceFrame& frame) {
  return is_in_any(frame, {"/DeviceRTL/", "/openmp/device/", "/libgomp/"});
}

bool is_of_library(const SourceFrame& frame) {
  return is_of_runtime(frame) || is_in_any(frame, {"/usr/include/", "/include/c++/", "/lib/clang/",
                                                   "/lib/gcc/", "/newlib/", "/libgfortran/"});
}

/// The compiler makes such a function of each construct's body.
bool is_outlined(std::string_view function) {
  return contains(function, "omp_outlined") || contains(function, "__omp_offloading") ||
         contains(function, "_omp_fn");
}

/// `frames` go outwards. `region_function` holds the target region.
Whereabouts interpret(std::vector<SourceFrame> frames, const std::string& region_function) {
  // LLVM's device runtime has no lines, so its code is found at the line that calls it.
  const bool lacks_line = frames.size() > 1 && !frames.front().is_known();
  std::erase_if(frames, [](const SourceFrame& frame) { return !frame.is_known(); });
  auto own = std::ranges::find_if_not(frames, is_of_library);
  // GCC's has them, even if the program has none.
  if (frames.empty() || (lacks_line && own == frames.end()))
    return {.place = {.function = region_function}};
  const bool is_in_runtime = std::any_of(frames.begin(), own, is_of_runtime);
  if (own == frames.end())
    own = frames.begin();

  Whereabouts found{.place = *own,
                    .inside = own != frames.begin() ? frames.front() : SourceFrame{},
                    .text = source_line(own->file, own->line)};
  std::string wording;
  for (auto frame = frames.begin(); frame <= own; ++frame)
    wording += atomic_wording(*frame);
  found.is_atomic = !wording.empty();
  found.is_relaxed = found.is_atomic ? !contains(wording, "acq") && !contains(wording, "seq_cst")
                                     : contains(squeezed(found.text.value_or("")), "relaxed");
  found.takes_lock = takes_lock(found.text.value_or(""));
  found.is_in_runtime = is_in_runtime;
  found.is_of_directive = is_in_runtime || lacks_line || (found.text && directive_in(*found.text));
  for (auto frame = own + 1; frame != frames.end() && !is_outlined(frame[-1].function); ++frame)
    if (!is_of_library(*frame) && found.callers.size() < kMostCallers &&
        (found.callers.empty() || !is_same_line(found.callers.back(), *frame)))
      found.callers.push_back(*frame);
  const auto name = [&](SourceFrame& frame) {
    frame.function = frame.function.empty() || is_outlined(frame.function)
                         ? region_function
                         : kernel_title(frame.function);
  };
  name(found.place);
  std::ranges::for_each(found.callers, name);
  return found;
}

/// The callers take turns.
std::shared_ptr<const SourceOutline> outline_of(const std::string& file) {
  static Immortal<std::map<std::string, std::shared_ptr<const SourceOutline>>> known;
  const bool is_fortran = squeezed(file.substr(file.rfind('.') + 1)).starts_with('f');
  std::shared_ptr<const SourceOutline>& outline = (*known)[file];
  if (!outline && !is_fortran)
    outline = std::make_shared<SourceOutline>(source_lines(file));
  return outline;
}

/// Adds what the constructs around the line say. The callers take turns.
void consult_outline(Whereabouts& where, bool hides_ordering) {
  if (!where.text)
    return;
  where.outline = outline_of(where.place.file);
  if (where.has_statement()) {
    const SourceFrame& outer = where.callers.empty() ? where.place : where.callers.back();
    const std::shared_ptr<const SourceOutline> outline = outline_of(outer.file);
    where.is_sequential = outline && outline->is_sequential(outer.line);
  } else if (hides_ordering && where.outline) {
    // The optimiser can give a whole region the line of its directive.
    where.is_atomic |= where.outline->has_plain_atomic_near(where.place.line);
  }
}

std::string function_of(std::string_view kernel_symbol) {
  const std::string title = kernel_title(kernel_symbol);
  return kernel_symbol.starts_with("__omp_offloading_") ? title.substr(0, title.rfind(':')) : title;
}

}  // namespace

void Whereabouts::explain_in(Finding& finding, std::string note) const {
  finding.notes.push_back({std::move(note), place});
  if (inside.is_known())
    finding.notes.push_back({"by way of this line", inside});
  for (const SourceFrame& caller : callers)
    finding.notes.push_back({"called from here", caller});
}

Sites::Sites(const KernelLaunch& launch)
    : title_(describe_kernel(launch.symbol)),
      function_(function_of(launch.symbol)),
      locate_(launch.locate),
      hides_ordering_(launch.hides_ordering) {
  for (const Use use : {Use::kRead, Use::kWrite, Use::kAtomicRead, Use::kAtomicWrite}) {
    Site& nowhere = sites_.emplace_back();
    nowhere.id = static_cast<SiteId>(use);
    nowhere.use = use;
  }
}

const Site& Sites::intern(const Team& team, const WarpStep& step, Use use, uint32_t bytes,
                          LockSet locks) {
  const std::lock_guard lock(mutex_);
  if (const auto known = ids_.find({step.code, use, locks}); known != ids_.end())
    return sites_[known->second];
  if (sites_.size() > kSiteMask)
    return sites_[static_cast<SiteId>(use)];
  Site& site = sites_.emplace_back();
  site.id = ids_[{step.code, use, locks}] = sites_.size() - 1;
  site.use = use;
  site.locks = locks;
  site.bytes = bytes;
  site.code = step.code;
  for (const Team::Call& call : team.call_stack(step))
    site.calls_.emplace_back(call.code, call.function);
  return site;
}

const Site& Sites::operator[](SiteId id) const {
  const std::lock_guard lock(mutex_);
  return sites_[id < sites_.size() ? id : 0];
}

const Whereabouts& Sites::locate(const Site& site) const {
  std::call_once(site.is_located_, [&] {
    // Kernels of one module may share what finds their lines.
    static constinit std::mutex one_at_a_time;
    const std::lock_guard lock(one_at_a_time);
    std::vector<SourceFrame> frames;
    for (const auto& [code, function] : site.calls_) {
      std::vector<SourceFrame> inlined = locate_ ? locate_(code) : std::vector<SourceFrame>();
      if (!inlined.empty() && inlined.back().function.empty())
        inlined.back().function = function;
      frames.insert(frames.end(), inlined.begin(), inlined.end());
    }
    site.whereabouts_ = interpret(std::move(frames), function_);
    consult_outline(site.whereabouts_, hides_ordering_);
  });
  return site.whereabouts_;
}

}  // namespace tenure::sim::checks
