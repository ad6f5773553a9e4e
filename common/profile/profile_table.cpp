#include "common/profile/profile_table.h"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "common/base/kernel_names.h"

namespace tenure::profile {
namespace {

double in_milliseconds(Clock::duration time) {
  return std::chrono::duration<double, std::milli>(time).count();
}

}  // namespace

std::string_view name_of(Work work) {
  switch (work) {
    case Work::kKernel: return "kernel";
    case Work::kToDevice: return "copy to device";
    case Work::kFromDevice: return "copy from device";
    case Work::kBetweenDevices: return "copy device to device";
    case Work::kFill: return "fill";
    case Work::kAllocation: return "allocation";
    case Work::kLoad: return "module load";
    default: return "bookkeeping";
  }
}

void Table::add(const Activity& activity) {
  Total& total =
      activity.work == Work::kKernel ? kernels_[activity.symbol] : others_[activity.work];
  ++total.count;
  total.bytes += activity.bytes;
  total.time += activity.end - activity.start;
}

std::string Table::format() const {
  constexpr std::string_view kHeading = "\n  {:>9} {:>12} {:>14}  {}";
  std::vector<std::pair<std::string, Total>> kernels(kernels_.begin(), kernels_.end());
  std::ranges::stable_sort(kernels, std::greater(),
                           [](const auto& row) { return row.second.time; });

  // Names come last, since C++ makes long ones.
  std::string text;
  if (!kernels.empty())
    text += fmt::format(kHeading, "count", "total ms", "mean ms", "kernel");
  for (const auto& [symbol, total] : kernels)
    text +=
        fmt::format("\n  {:>9} {:>12.3f} {:>14.4f}  {}", total.count, in_milliseconds(total.time),
                    in_milliseconds(total.time) / total.count, kernel_title(symbol));
  if (!others_.empty())
    text += fmt::format(kHeading, "count", "total ms", "bytes", "operation");
  for (const auto& [work, total] : others_)
    text += fmt::format("\n  {:>9} {:>12.3f} {:>14}  {}", total.count, in_milliseconds(total.time),
                        total.bytes, name_of(work));
  return text.empty() ? "\n  nothing ran on a device" : text;
}

}  // namespace tenure::profile
