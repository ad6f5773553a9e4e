#pragma once

#include <map>
#include <string>
#include <string_view>

#include "common/events/events.h"

namespace tenure::profile {

using events::Activity;
using events::Clock;
using events::Work;

/// "copy to device", or for a kernel just "kernel".
std::string_view name_of(Work work);

/// Time and count for each kernel, and also bytes for each other kind of activity.
class Table {
 public:
  void add(const Activity& activity);

  /// Each line has a newline before it. The kernel that took longest comes first.
  std::string format() const;

 private:
  struct Total {
    uint64_t count = 0;
    uint64_t bytes = 0;
    Clock::duration time{};
  };

  std::map<std::string, Total> kernels_;
  std::map<Work, Total> others_;
};

}  // namespace tenure::profile
