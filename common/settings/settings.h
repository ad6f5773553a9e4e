#pragma once

#include <chrono>
#include <cstdint>
#include <optional>

#include "common/os/output_file.h"
#include "common/os/process_wide.h"

namespace tenure {

/// The variables that apply to every device; docs/settings.md describes them. A back end reads its
/// own through environment.h.
struct Settings {
  enum class Pinning { kOff, kOn, kMandatory };

  bool print_leaks = false;
  std::optional<OutputFile> report;
  std::optional<OutputFile> profile;
  std::chrono::seconds exit_timeout{10};

  /// The most freed bytes that a device keeps, and the largest single block among them.
  std::optional<uint64_t> cache_limit;
  std::optional<uint64_t> largest_cached_block;
  uint32_t initial_streams = 0;
  uint32_t initial_events = 0;
  Pinning pin_mapped_buffers = Pinning::kOff;

  std::optional<uint64_t> stack_size;
  std::optional<uint64_t> heap_size;
  uint32_t dynamic_shared_bytes = 0;
  uint32_t device_runtime_debug = 0;

  std::optional<uint32_t> max_teams;
  std::optional<uint32_t> max_threads_per_team;
  uint32_t min_threads_for_short_loops = 32;
  bool reuse_teams_for_long_loops = true;
};

/// Read at the first call, and never destroyed.
TENURE_PROCESS_WIDE const Settings& settings();

}  // namespace tenure
