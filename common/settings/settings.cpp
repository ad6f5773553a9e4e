#include "common/settings/settings.h"

#include <algorithm>
#include <vector>

#include "common/base/immortal.h"
#include "common/base/text.h"
#include "common/os/environment.h"
#include "common/os/messages.h"
#include "common/settings/info_mask.h"

namespace tenure {
namespace {

constexpr uint32_t kAllTopics = ~uint32_t{0};

uint32_t read_topics() {
  uint32_t topics = env::integer("LIBOMPTARGET_DEBUG", 0, INT32_MAX) > 0 ? kAllTopics : 0;
  const std::string list = to_lower(env::text("TENURE_DEBUG").value_or(""));
  for (const std::string_view word : split(list, ",;: \t\r\n")) {
    const auto* known = std::ranges::find(kTopicNames, word);
    if (known != std::end(kTopicNames)) {
      topics |= 1U << (known - std::begin(kTopicNames));
    } else if (const std::optional<bool> all = word == "all" ? true : parse_flag(word)) {
      topics |= *all ? kAllTopics : 0;
    } else {
      const std::vector<std::string> names(std::begin(kTopicNames), std::end(kTopicNames));
      print_warning(fmt::format("ignoring \"{}\" in TENURE_DEBUG: the topics are {} and all", word,
                                join(names, ", ")));
    }
  }
  return topics;
}

Settings::Pinning read_pinning() {
  constexpr const char* kName = "LIBOMPTARGET_LOCK_MAPPED_HOST_BUFFERS";
  const std::string value = env::text(kName).value_or("off");
  if (to_lower(trim(value)) == "mandatory")
    return Settings::Pinning::kMandatory;
  const std::optional<bool> on = parse_flag(value);
  if (!on)
    env::reject(kName, "on, off or mandatory");
  return on.value_or(false) ? Settings::Pinning::kOn : Settings::Pinning::kOff;
}

/// Zero, like an unset variable, means no limit.
std::optional<uint32_t> read_limit(const char* name) {
  const int64_t limit = env::integer(name, 0, INT32_MAX).value_or(0);
  return limit == 0 ? std::nullopt : std::optional<uint32_t>(limit);
}

Settings read_settings() {
  traced_topics = read_topics();

  Settings s;
  s.print_leaks = env::flag("TENURE_LEAKS").value_or(s.print_leaks);
  s.report = OutputFile::from_environment("TENURE_REPORT");
  s.profile = OutputFile::from_environment("TENURE_PROFILE");
  if (const auto seconds = env::integer("TENURE_EXIT_TIMEOUT", 0, 86400))
    s.exit_timeout = std::chrono::seconds(*seconds);
  info_mask = env::integer("LIBOMPTARGET_INFO", INT32_MIN, UINT32_MAX).value_or(0);

  s.cache_limit = env::size("TENURE_CACHE_LIMIT");
  s.largest_cached_block = env::size("LIBOMPTARGET_MEMORY_MANAGER_THRESHOLD");
  s.initial_streams = env::integer("LIBOMPTARGET_NUM_INITIAL_STREAMS", 0, 4096).value_or(0);
  s.initial_events = env::integer("LIBOMPTARGET_NUM_INITIAL_EVENTS", 0, 4096).value_or(0);
  s.pin_mapped_buffers = read_pinning();

  s.stack_size = env::size("LIBOMPTARGET_STACK_SIZE", UINT32_MAX);
  s.heap_size = env::size("LIBOMPTARGET_HEAP_SIZE");
  s.dynamic_shared_bytes = env::size("LIBOMPTARGET_SHARED_MEMORY_SIZE", UINT32_MAX).value_or(0);
  s.device_runtime_debug =
      env::integer("LIBOMPTARGET_DEVICE_RTL_DEBUG", INT32_MIN, UINT32_MAX).value_or(0);

  s.max_teams = read_limit("OMP_NUM_TEAMS");
  if (const auto limit = read_limit("OMP_TEAM_LIMIT"))
    s.max_teams = std::min(*limit, s.max_teams.value_or(*limit));
  s.max_threads_per_team = read_limit("OMP_TEAMS_THREAD_LIMIT");
  s.min_threads_for_short_loops =
      env::integer("LIBOMPTARGET_MIN_THREADS_FOR_LOW_TRIP_COUNT", 1, INT32_MAX)
          .value_or(s.min_threads_for_short_loops);
  s.reuse_teams_for_long_loops = env::flag("LIBOMPTARGET_REUSE_BLOCKS_FOR_HIGH_TRIP_COUNT")
                                     .value_or(s.reuse_teams_for_long_loops);
  return s;
}

}  // namespace

constinit std::atomic<uint32_t> info_mask = 0;

const Settings& settings() {
  static const Immortal<Settings> instance(read_settings());
  return *instance;
}

}  // namespace tenure
