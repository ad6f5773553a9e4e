#pragma once

// `nan`: a kernel makes a NaN or an infinity out of finite values.
//
// A math library makes such values on the way to finite results, and throws them away. So what it
// makes is only *suspected*, until the program's own code computes with it or stores it.

#include <map>
#include <optional>
#include <unordered_map>
#include <vector>

#include "check/data/target.h"

namespace tenure::check {

/// One worker's.
class NanCheck {
 public:
  explicit NanCheck(const NamedLaunch& launch) : launch_(launch) {}

  void begin_team(uint64_t index, const Team& team);
  void compute(const WarpStep& step, const FloatValues& values);
  void load(const Touch& touch);
  void store(const WarpAccess& access);

  std::vector<Finding> take_findings() const;

 private:
  /// An instruction's line, and that of a library's header within it.
  struct Place {
    std::pair<int, int> lines;
    bool is_in_library = false;
  };
  struct Origin {
    const Site* site = nullptr;
    const Place* place = nullptr;
    std::vector<double> operands;
    double result = 0;
  };
  struct Thread {
    /// It has loaded or made such a value, which a library may only be passing on.
    bool has_one = false;
    /// The library code that it is in, and the first value that this computed with.
    const Place* library = nullptr;
    std::optional<double> argument;
    std::optional<Origin> suspect;
    int division_starts = 0;
  };

  const Place& place_of(const WarpStep& step);
  Thread& thread_at(const WarpStep& step, unsigned lane);
  void compute(const WarpStep& step, unsigned lane, const Place& place, const FloatValues& values);
  Origin origin_at(const WarpStep& step, const Place& place, std::span<const double> operands,
                   double result) const;
  /// `step` is the program's own instruction that has met the value.
  void confirm(const WarpStep& step, unsigned lane, const Origin& origin);

  const NamedLaunch& launch_;
  const Team* team_ = nullptr;
  uint64_t team_index_ = 0;
  std::vector<Thread> threads_;
  std::unordered_map<CodeAddress, Place> places_;
  std::map<const Site*, Finding> findings_;
};

}  // namespace tenure::check
