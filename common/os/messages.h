#pragma once

// Everything that Tenure says goes to standard error through here, each message in one write, so
// that threads and MPI ranks do not interleave. Thread-safe, and usable in any exit handler.

#include <atomic>
#include <cstdint>
#include <optional>
#include <string_view>

#include "common/base/error.h"
#include "common/os/process_wide.h"

namespace tenure {

/// Writes `text` as it is.
TENURE_PROCESS_WIDE void print_verbatim(std::string_view text);
/// Writes "tenure: <text>" and a newline. Under MPI the prefix names the rank.
TENURE_PROCESS_WIDE void print_note(std::string_view text);
/// These two drop a text that they have printed before.
TENURE_PROCESS_WIDE void print_warning(std::string_view text);
TENURE_PROCESS_WIDE void print_error(std::string_view text);

/// Prints an error, and turns an exit status of 0 into 1: OpenMP has no way to fail a free, and few
/// programs test what a copy returns.
TENURE_PROCESS_WIDE void fail_the_run(std::string_view text);

/// For a failure that no caller can take, as in a destructor. A driver that is gone is not
/// reported.
inline void report_failure(const Status& status) {
  if (!status && status.error().kind != Error::Kind::kDriverGone)
    print_error(status.error().message);
}

/// This process's rank, if an MPI launcher started it.
TENURE_PROCESS_WIDE std::optional<int64_t> mpi_rank();

/// What TENURE_DEBUG can ask for.
enum class Topic { kInit, kImage, kMemory, kCopy, kLaunch, kStream, kDriver, kExit };
inline constexpr std::string_view kTopicNames[] = {"init",   "image",  "memory", "copy",
                                                   "launch", "stream", "driver", "exit"};

/// One bit per Topic. The first call of settings() fills it.
TENURE_PROCESS_WIDE extern std::atomic<uint32_t> traced_topics;

inline bool is_traced(Topic topic) {
  return (traced_topics.load(std::memory_order_relaxed) >> static_cast<int>(topic) & 1) != 0;
}

template <class... Args>
[[gnu::cold, gnu::noinline]] void print_trace(Topic topic, fmt::format_string<Args...> format,
                                              Args&&... args) {
  print_note(fmt::format("{}: {}", kTopicNames[static_cast<int>(topic)],
                         fmt::vformat(format, fmt::make_format_args(args...))));
}

}  // namespace tenure

/// TENURE_TRACE(kMemory, "freed {}", address). The arguments are evaluated only when it prints.
#define TENURE_TRACE(topic, ...)                                  \
  do {                                                            \
    if (::tenure::is_traced(::tenure::Topic::topic)) [[unlikely]] \
      ::tenure::print_trace(::tenure::Topic::topic, __VA_ARGS__); \
  } while (false)
