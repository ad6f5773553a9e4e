#pragma once

#include <atomic>
#include <memory>
#include <optional>

#include "check/events/past.h"
#include "check/order/stamp.h"

namespace tenure::check {

/// A kernel's launch, or a copy.
struct Work {
  /// Its place in the driver's order. A copy that the runtime announces has only a promise.
  std::optional<WorkId> id;
  Past after;
  /// It is the copy that begins or ends a mapping. The runtime orders that with all constructs,
  /// whatever they have promised, but knows nothing of the program's own calls of CUDA.
  bool is_of_map = false;

  bool is_call() const { return after.promise && after.promise->is_call; }
  bool is_of_runtime() const { return is_of_map || (after.promise && !is_call()); }

  /// The driver's order is all that came about, and the promise is all that the program may rely
  /// on. Work is ordered only if each of the two that is known says so. Between two calls of CUDA's
  /// the driver's order is the promised one.
  bool follows(const Work& earlier) const {
    if ((is_of_map && earlier.is_of_runtime()) || (earlier.is_of_map && is_of_runtime()))
      return true;
    const Promise* const mine = after.promise.get();
    const Promise* const theirs = earlier.after.promise.get();
    const bool has_promises = mine != nullptr && theirs != nullptr;
    return (!earlier.id || after.work.contains(*earlier.id) ||
            (!id && has_promises && !theirs->is_call)) &&
           (!has_promises || (mine->is_call && theirs->is_call) ||
            mine->construct == theirs->construct || mine->after.contains(theirs->construct));
  }
};

struct Launch : Work {
  uint64_t teams = 0;
  uint32_t threads = 0;  ///< Of a full team.
  uint32_t warp_size = 0;
  /// A warp is one thread of the program, whose lanes all do the same but in vector loops.
  bool warps_are_threads = false;

  /// Its teams' first epochs follow one another from here.
  Epoch begin = 0;
  std::atomic<bool> has_ended = false;

  Epoch first_epoch_of(uint64_t team) const {
    return begin + static_cast<Epoch>(team) * kTeamEpochs;
  }
  Epoch end() const { return first_epoch_of(teams); }
  uint32_t warps() const { return (threads + warp_size - 1) / warp_size; }
};
using LaunchPtr = std::shared_ptr<const Launch>;

/// The team that made a stamp.
struct Author {
  LaunchPtr launch;
  uint64_t team = 0;

  /// No other team of any launch has this.
  Epoch key() const { return launch->first_epoch_of(team); }
};

/// The ways in which the model can run out of room. Each can lose a race, and none can invent one.
enum class Limit {
  /// A write follows both stamps of a cell by locks or atomics, and may not follow their crowd.
  kCrowd,
  kUnorderedLaunches,
  kUnorderedCopies,
  kOldLaunch,
  /// Unordered launches have synchronised by atomics, and a third is involved.
  kRelay,
};

}  // namespace tenure::check
