#include "common/process/profile_table.h"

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

std::string_view name_of(Kind kind) {
  switch (kind) {
    case Kind::kKernel: return "kernel";
    case Kind::kToDevice: return "copy to device";
    case Kind::kFromDevice: return "copy from device";
    case Kind::kBetweenDevices: return "copy device to device";
    case Kind::kFill: return "fill";
    case Kind::kAllocation: return "allocation";
    case Kind::kLoad: return "module load";
  }
  __builtin_unreachable();
}

void Table::add(const Activity& activity, Clock::duration time) {
  Total& total =
      activity.kind == Kind::kKernel ? kernels_[activity.symbol] : others_[activity.kind];
  ++total.count;
  total.bytes += activity.bytes;
  total.time += time;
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
  for (const auto& [kind, total] : others_)
    text += fmt::format("\n  {:>9} {:>12.3f} {:>14}  {}", total.count, in_milliseconds(total.time),
                        total.bytes, name_of(kind));
  return text.empty() ? "\n  nothing ran on a device" : text;
}

}  // namespace tenure::profile
