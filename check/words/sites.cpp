#include "check/words/sites.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "common/base/kernel_names.h"
#include "common/base/substrings.h"
#include "common/base/text.h"

namespace tenure::check {
namespace {

constexpr size_t kMostCallers = 3;

/// It goes by the prefixes of the symbols of LLVM's device runtime and of GCC's.
bool is_of_runtime(const SourceFrame& frame) {
  constexpr std::string_view kPrefixes[] = {"__kmpc_", "_ZN4ompx", "_ZN4_OMP",
                                            "GOMP_",   "GOACC_",   "gomp_"};
  return std::ranges::any_of(kPrefixes,
                             [&](auto prefix) { return frame.function.starts_with(prefix); });
}

/// A reader wants to see their own line first. This only chooses which line a finding leads with.
bool is_of_library(const SourceFrame& frame) {
  constexpr std::string_view kHeaders[] = {
      "/usr/include/", "/include/c++/", "/lib/clang/", "/lib/gcc/", "/newlib/", "/libgfortran/",
      // CUDA's toolkit, wherever it is installed.
      "-linux/include/", "/cuda/include/", "/include/cccl/", "/include/cub/", "/include/thrust/",
      "/include/cuda/", "/include/cooperative_groups", "/include/sm_", "/include/device_atomic",
      "/include/cuda_", ".cudafe1."};
  return is_of_runtime(frame) ||
         std::ranges::any_of(kHeaders, [&](auto folder) { return contains(frame.file, folder); });
}

/// For a launch, nvcc calls a function of the kernel's name and line, and that calls a stub.
/// Neither is the program's own code.
void drop_launch_code(std::vector<SourceFrame>& frames) {
  const auto stub = std::find_if(frames.rbegin(), frames.rend(), [](const SourceFrame& frame) {
    return contains(frame.file, ".cudafe1.") && contains(frame.function, "__device_stub_");
  });
  if (stub != frames.rend() && frames.end() - stub.base() > 1)
    frames.erase(frames.begin(), stub.base() + 1);
}

/// The compiler makes such a function of each construct's body.
bool is_outlined(std::string_view function) {
  return contains(function, "omp_outlined") || contains(function, "__omp_offloading") ||
         contains(function, "_omp_fn");
}

SourceFrame region_of(std::string_view kernel_symbol) {
  const std::string title = kernel_title(kernel_symbol);
  if (!kernel_symbol.starts_with("__omp_offloading_"))
    return {.function = title};
  const size_t colon = title.rfind(':');
  return {.line = static_cast<int>(parse_integer(title.substr(colon + 1)).value_or(0)),
          .function = title.substr(0, colon)};
}

}  // namespace

Whereabouts whereabouts_of(std::vector<SourceFrame> frames, const SourceFrame& region,
                           size_t most_callers) {
  Whereabouts found{.place = {.function = region.function}, .is_in_library = true};
  if (frames.empty())
    return found;
  found.is_in_runtime = is_of_runtime(frames.front());
  const bool has_line = found.has_line = frames.front().is_known();
  found.is_in_library = !has_line || is_of_library(frames.front());
  found.routine = frames.back().function;
  found.has_own_line =
      has_line && (frames.front().line != region.line || !is_outlined(frames.back().function));

  // A device runtime mostly has no lines, so its code is found at the line that calls it.
  std::erase_if(frames, [](const SourceFrame& frame) { return !frame.is_known(); });
  drop_launch_code(frames);
  auto own = std::ranges::find_if_not(frames, is_of_library);
  // GCC's device runtime does have lines, even if the program has none.
  if (frames.empty() || (!has_line && own == frames.end()))
    return found;
  if (own == frames.end())
    own = frames.begin();
  found.place = *own;
  if (own != frames.begin())
    found.inside = frames.front();
  for (auto frame = own + 1; frame != frames.end() && !is_outlined(frame[-1].function); ++frame)
    if (!is_of_library(*frame) && found.callers.size() < most_callers &&
        (found.callers.empty() || !is_same_line(found.callers.back(), *frame)))
      found.callers.push_back(*frame);
  const auto name = [&](SourceFrame& frame) {
    frame.function = frame.function.empty() || is_outlined(frame.function)
                         ? region.function
                         : kernel_title(frame.function);
  };
  name(found.place);
  std::ranges::for_each(found.callers, name);
  return found;
}

void Whereabouts::explain_in(Finding& finding, std::string note) const {
  finding.notes.push_back({std::move(note), place});
  if (inside.is_known())
    finding.notes.push_back({"by way of this line", inside});
  for (const SourceFrame& caller : callers)
    finding.notes.push_back({"called from here", caller});
}

void Whereabouts::lead(Finding& finding, std::string note) const {
  const std::vector<Finding::Note> rest = std::exchange(finding.notes, {});
  explain_in(finding, std::move(note));
  finding.notes.insert(finding.notes.end(), rest.begin(), rest.end());
  finding.location = place;
  if (finding.context.empty())
    finding.context = place.function;
}

Sites::Sites(const KernelLaunch& launch)
    : dialect_(launch.is_routine               ? Dialect::kRoutine
               : is_cuda_kernel(launch.symbol) ? Dialect::kCuda
                                               : Dialect::kOpenMp),
      title_(launch.is_routine ? std::string(launch.symbol) : describe_kernel(launch.symbol)),
      region_(region_of(launch.symbol)),
      locate_(launch.locate),
      sites_(1) {}

const Site& Sites::intern(const Team& team, const WarpStep& step, uint32_t bytes, bool by_caller) {
  Team::CallStack stack = by_caller ? team.call_stack(step) : Team::CallStack();
  std::vector<CodeAddress> key = {step.code};
  for (const Team::Call& call : stack)
    key.push_back(call.code);
  const std::lock_guard lock(mutex_);
  if (const auto known = ids_.find(key); known != ids_.end())
    return sites_[known->second];
  if (sites_.size() == kMostSites)
    return sites_.front();
  Site& site = sites_.emplace_back();
  site.id = ids_[key] = sites_.size() - 1;
  site.bytes = bytes;
  for (const Team::Call& call : by_caller ? stack : team.call_stack(step))
    site.calls_.emplace_back(call.code, call.function);
  return site;
}

const Site& Sites::operator[](SiteId id) const {
  const std::lock_guard lock(mutex_);
  return sites_[id];
}

const Whereabouts& Sites::locate(const Site& site) const {
  std::call_once(site.is_located_, [&] {
    Team::CallStack stack;
    for (const auto& [code, function] : site.calls_)
      stack.push_back({code, function});
    site.whereabouts_ = locate(stack);
  });
  return site.whereabouts_;
}

Whereabouts Sites::locate(const Team::CallStack& stack) const {
  // Kernels of one module may share what finds their lines.
  static constinit std::mutex one_at_a_time;
  const std::lock_guard lock(one_at_a_time);
  std::vector<SourceFrame> frames;
  for (const auto& [code, function] : stack) {
    std::vector<SourceFrame> inlined = locate_ ? locate_(code) : std::vector<SourceFrame>();
    if (!inlined.empty() && inlined.back().function.empty())
      inlined.back().function = function;
    frames.insert(frames.end(), inlined.begin(), inlined.end());
  }
  return whereabouts_of(std::move(frames), region_, kMostCallers);
}

std::string NamedLaunch::name_thread(uint64_t team_index, ThreadId thread) const {
  const auto name = [](Dim3 extent, uint64_t index) {
    const Dim3 at = extent.at(index);
    return extent.volume() == extent.x ? std::to_string(index)
                                       : fmt::format("({}, {}, {})", at.x, at.y, at.z);
  };
  if (sites->dialect() == Dialect::kRoutine)
    return sites->title();
  return fmt::format("{} {}, thread {}", sites->team_word(), name(grid, team_index),
                     name(team, thread));
}

}  // namespace tenure::check
