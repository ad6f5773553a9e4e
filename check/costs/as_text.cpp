#include <fmt/core.h>

#include "check/costs/formats.h"
#include "check/costs/words.h"

namespace tenure::check {
namespace {

/// In the order of the source.
std::vector<const AccessCost*> dearest_accesses(const KernelCost& kernel) {
  constexpr size_t kMostRows = 8;
  std::vector<const AccessCost*> rows;
  for (const AccessCost& access : kernel.accesses)
    if (!access.is_runtimes)
      rows.push_back(&access);
  std::ranges::stable_sort(rows, std::greater(), &AccessCost::weight);
  rows.resize(std::min(rows.size(), kMostRows));
  std::ranges::sort(rows);
  return rows;
}

std::string format_accesses(const KernelCost& kernel) {
  constexpr std::string_view kRow = "\n  {:>13} {:>13} {:>6} {:>6}  {}";
  const std::vector<const AccessCost*> rows = dearest_accesses(kernel);
  if (rows.empty())
    return "";
  std::string text = fmt::format(kRow, "requests", "each takes", "ideal", "lanes", "access");
  for (const AccessCost* const access : rows) {
    const Traffic& traffic = access->traffic;
    const auto each = [&](uint64_t sum) {
      return fmt::format("{:.1f}", static_cast<double>(sum) / traffic.requests);
    };
    text += fmt::format(kRow, grouped(traffic.requests),
                        fmt::format("{} {:<7}", each(traffic.steps), steps_of(*access)),
                        each(traffic.ideal_steps), each(traffic.lanes), describe(*access));
  }
  const size_t all = std::ranges::count(kernel.accesses, false, &AccessCost::is_runtimes);
  if (all > rows.size())
    text +=
        fmt::format("\n  and {} cheaper, which --html and --sim-report list", all - rows.size());
  return text;
}

}  // namespace

std::string costs_as_text(std::span<const KernelCost> kernels, Vendor vendor) {
  const std::string_view gpu = name_of(vendor);
  if (kernels.empty())
    return fmt::format("no kernel ran on the software {} GPU, so there are no costs", gpu);
  std::string text = fmt::format("costs of {} on the software {} GPU, dearest first\n  {}",
                                 count_of(kernels.size(), "kernel"), gpu, caveat_for(vendor));
  for (const KernelCost& kernel : kernels) {
    text += fmt::format("\n\n{}, {}", kernel.name(), count_of(kernel.launches.count, "launch"));
    for (const auto& [label, line] : describe(kernel))
      text += fmt::format("\n  {:<5} {}", label, line);
    text += format_accesses(kernel);
    for (const Advice& advice : kernel.advice)
      text += "\n  try: " + advice.with_place();
  }
  if (std::ranges::any_of(kernels, &Launches::is_checking_build, &KernelCost::launches))
    text +=
        "\n\nA checking build is only partly optimised. For its real costs, build it without "
        "--check.";
  if (std::ranges::none_of(kernels, &SourceFrame::is_known, &KernelCost::place))
    text += "\n\nFor lines and names, compile with -gline-tables-only, or with nvcc -lineinfo.";
  return text;
}

}  // namespace tenure::check
