#pragma once

#include <optional>
#include <string>
#include <unordered_map>

#include "common/events/events.h"
#include "common/os/output_file.h"

namespace tenure::profile {

/// One process's events in Chrome's trace format. They go to the file in batches, and it is whole
/// JSON after each, so a crash loses only the last. A failure is reported once and removes the
/// file, and later events are dropped.
class Timeline {
 public:
  explicit Timeline(const OutputFile& wanted);

  void add(const std::string& lane, const events::Activity& activity);
  /// For one that has just ended.
  void add(const events::Construct& construct);
  void add_memory_use(std::string_view device, uint64_t bytes);

  /// Writes what is left, and gives the file's path unless it failed.
  std::optional<std::string> finish();

 private:
  using Time = events::Clock::time_point;

  /// `rest` is the fields that follow the phase, the lane and the time.
  void add_event(char phase, int lane, Time time, std::string_view rest);
  void add_span(int lane, Time start, Time end, std::string_view category, std::string_view name,
                std::string_view arguments);
  int number_of(const std::string& lane);
  int lane_of(const events::Construct& construct);
  std::string name_event(std::string_view what, int lane, std::string_view name) const;
  void write_batch();

  const pid_t process_;
  std::unordered_map<std::string, int> lanes_;
  int last_lane_ = 0;
  uint64_t last_arrow_ = 0;
  std::string batch_;
  std::optional<OpenFile> file_;
  /// Where the closing brackets begin.
  size_t end_ = 0;
};

}  // namespace tenure::profile
