#include "plugins/host/host_copy.h"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <system_error>
#include <thread>
#include <vector>

#include "common/base/host_range.h"

namespace tenure::host {
namespace {

/// Starting a thread takes as long as copying a small part of this.
constexpr size_t kLeastPerThread = size_t{8} << 20;
constexpr size_t kMostThreads = 4;

void copy_in_parallel(std::byte* to, const std::byte* from, size_t bytes) {
  cpu_set_t cores;
  const size_t parts = std::min<size_t>({bytes / kLeastPerThread, kMostThreads,
                                         sched_getaffinity(0, sizeof cores, &cores) == 0
                                             ? static_cast<size_t>(CPU_COUNT(&cores))
                                             : 1});
  // Whoever is free takes the next part, so a thread that finds no core holds nothing up.
  std::atomic<size_t> next = 0;
  const auto work = [&] {
    for (size_t part = 0; (part = next++) < parts;) {
      const size_t begin = bytes / parts * part;
      std::memcpy(to + begin, from + begin, part + 1 < parts ? bytes / parts : bytes - begin);
    }
  };
  std::vector<std::jthread> helpers;
  try {
    while (helpers.size() + 1 < parts)
      helpers.emplace_back(work);
  } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): fewer will do.
  }
  work();
}

}  // namespace

void copy_bytes(std::byte* to, const std::byte* from, size_t bytes) {
  if (bytes >= 2 * kLeastPerThread && !Range::of(to, bytes).overlaps(Range::of(from, bytes)))
      [[unlikely]]
    copy_in_parallel(to, from, bytes);
  else
    std::memmove(to, from, bytes);
}

}  // namespace tenure::host
