#pragma once

// What the software GPUs tell a checker, or the counter of costs. A driver has no observer unless
// one of them is wanted, so a plain run pays one test of a pointer for each memory instruction.

#include <algorithm>
#include <cstring>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "check/events/floats.h"
#include "check/events/footprint.h"
#include "check/events/past.h"
#include "check/events/types.h"
#include "common/base/mistake.h"
#include "common/base/source_frame.h"

struct tenure_data_event;

namespace tenure::check {

/// What fresh global and shared memory holds, in every aligned four bytes. It is a NaN as a float
/// and as a double, and it travels with every copy, so that registers need no shadow.
inline constexpr uint32_t kUnsetWord = 0x7FF5'A5A5;

/// `bytes` starts at a multiple of four.
inline void fill_as_unset(std::span<std::byte> bytes) {
  if (bytes.empty())
    return;
  std::memcpy(bytes.data(), &kUnsetWord, std::min(bytes.size(), sizeof kUnsetWord));
  for (size_t done = sizeof kUnsetWord; done < bytes.size(); done *= 2)
    std::memcpy(&bytes[done], bytes.data(), std::min(done, bytes.size() - done));
}

/// Names an instruction, the same in every launch of its kernel. Only its engine can read it.
using CodeAddress = uint64_t;

/// Some lanes of a warp at one instruction. Lane `l` is the team's thread `warp * warp_size + l`.
struct WarpStep {
  CodeAddress code = 0;
  LaneSet lanes = 0;  ///< Never none.
  uint32_t warp = 0;
};

/// Instructions that lie one after another, and that a warp has just executed with the same lanes.
struct Run {
  const void* start = nullptr;  ///< The same in every launch. Only its engine can read it.
  uint32_t length = 0;
  LaneSet lanes = 0;  ///< On AMD it may be none.
  uint32_t warp = 0;
};

enum class MemorySpace : uint8_t { kGlobal, kShared, kPrivate };

/// One instruction's valid accesses to one space. A generic access may take a call for each space.
/// A shared address is an offset into Team::shared_memory(). Private ones are not looked at.
struct WarpAccess : WarpStep, LaneAddresses {
  MemorySpace space = MemorySpace::kGlobal;
  /// What the instruction itself says. A load that bypasses the cache counts as relaxed.
  Ordering ordering;
  uint32_t bytes = 0;  ///< Of each lane: all the elements of a vector.
  /// Of a store: lane `l` stores the bytes at `values + l * bytes`.
  const std::byte* values = nullptr;
};

enum class UpdateKind : uint8_t { kArithmetic, kExchange, kCompareAndSwap };

/// What came of an atomic read-modify-write.
struct UpdateOutcome {
  UpdateKind kind = UpdateKind::kArithmetic;
  bool returns_old_value = true;
  /// All but those whose comparison failed.
  LaneSet writing_lanes = 0;
};

/// An engine's answers about the team that it is running.
class Team {
 public:
  struct Call {
    CodeAddress code = 0;
    std::string_view function;  ///< That holds it. Empty if only the debug information knows.
  };
  /// An instruction, and then the calls that led there.
  using CallStack = std::vector<Call>;

  /// For the instruction that is being reported.
  virtual CallStack call_stack(const WarpStep& step) const = 0;
  /// In the order of their execution. It is slow.
  virtual std::vector<Call> instructions_of(const Run& run) const = 0;

  struct Position {
    uint32_t threads = 0;
    CallStack stack;
  };
  /// Where the threads are that have not ended. Ask only between turns.
  virtual std::vector<Position> positions() const = 0;

  /// Filled by fill_as_unset() when the team begins.
  virtual std::span<std::byte> shared_memory() = 0;

  struct SharedVariable {
    std::string_view name;  ///< Empty if it is not known.
    uint64_t offset = 0;
    uint64_t bytes = 0;
  };
  virtual SharedVariable shared_variable_at(uint64_t /*offset*/) const { return {}; }

 protected:
  ~Team() = default;
};

/// Watches the teams that one worker runs, one after another, on that worker's thread.
class TeamObserver {
 public:
  virtual ~TeamObserver() = default;

  /// `index` counts the grid with x running fastest. `team` lasts until end_team().
  virtual void begin_team(uint64_t index, Team& team) = 0;
  /// After each warp has had a turn. If it is false, the engine ends the team where it stands.
  [[nodiscard]] virtual bool may_go_on() = 0;
  virtual void end_team() = 0;

  /// It is called only if this observer counts instructions. An engine may ask once for each team.
  virtual void execute(const Run& /*run*/) {}
  virtual bool counts_instructions() const { return false; }

  /// Before an atomic load or an update. No other worker's atomic access comes between this and
  /// the call of load() or update() that follows, so the observer knows what each has read from.
  virtual void begin_atomic(const WarpAccess& access, Access kind) = 0;
  /// After a load from global or shared memory, but not from parameters or constants. If it is
  /// true the warp may hold unset bytes, and is *traced* from its next instruction to its end.
  [[nodiscard]] virtual bool load(const WarpAccess& access) = 0;
  virtual void update(const WarpAccess& access, UpdateOutcome outcome) = 0;
  /// Before a store. Only a traced warp reports those to private memory. If it is true the observer
  /// has stored the values, in one step with its own record of them, and the engine must not.
  [[nodiscard]] virtual bool store(const WarpAccess& access) = 0;

  /// Before a traced warp computes with a register whose low 32 bits are kUnsetWord, in the lanes
  /// given. Of a double the high bits count, which make it a NaN, since the low ones can be
  /// anything. Arithmetic, comparisons and conversions from or to floats compute. Moves,
  /// selections, shuffles, loads, stores, calls, conversions between integers, and bitwise,
  /// shifting and packing instructions do not: that is how compilers copy a structure with its
  /// padding.
  virtual void compute_with_unset(const WarpStep& step) = 0;

  /// If so, every warp is traced from its start, and tells of each floating instruction after it.
  virtual bool watches_floats() const { return false; }
  virtual void compute_floats(const WarpStep& /*step*/, const FloatValues& /*values*/) {}

  /// On AMD, the invalidation of a vector cache is a fence that acquires.
  virtual void fence(const WarpStep& step, Ordering ordering) = 0;
  // These three come when the barrier completes, before any thread goes on.
  virtual void sync_warp(uint32_t warp, LaneSet lanes) = 0;
  /// All threads that have not ended have waited.
  virtual void barrier() = 0;
  /// Both are by warp. A thread can arrive and go on without waiting.
  virtual void barrier(std::span<const LaneSet> arrived, std::span<const LaneSet> waiting) = 0;

  /// Takes the place of a fault, if the mistake has a kind. If it is an access and this is true,
  /// the lanes go on: they store nothing and load zeros. Otherwise the launch stops, and counts as
  /// a success. `address` is the global one at fault, or zero.
  virtual bool mistake(const WarpStep& step, const Mistake& mistake, Address address) = 0;
};

/// What an instruction set and its compiler leave no trace of.
struct HiddenFacts {
  /// An atomic store is a plain one, and so is an atomic load from shared memory. Nor does any
  /// instruction acquire or release within a team.
  bool team_atomics = false;
  /// The compiler knew that a team is one warp, and has dropped its barriers.
  bool barriers = false;
  /// A load that the optimiser has moved is given the line of some neighbour.
  bool moves = false;
  /// It overrides the rest: the code is CUDA's PTX, which has no device runtime, and an instruction
  /// for each atomic operation, fence and barrier. Only the width of a narrow atomic is lost.
  bool only_widths = false;
};

struct KernelLaunch {
  /// One of the image's variables.
  struct Variable {
    Address address = 0;
    std::span<const std::byte> bytes;
  };

  std::string_view symbol;
  int device = 0;
  Dim3 teams;
  Dim3 threads;  ///< Of a full team.
  uint32_t warp_size = 0;
  Footprint footprint;
  HiddenFacts hides;
  /// A warp is one thread of the program, whose lanes all do the same but in vector loops.
  bool warps_are_threads = false;
  /// It stands for a routine of a library, such as cublasDgemm, and its threads mean nothing.
  bool is_routine = false;
  /// The same for all launches of one loaded kernel, and for no other that `locate` outlives.
  const void* identity = nullptr;
  /// An instruction's source, and then the calls that it was inlined at. The checker keeps this,
  /// so it owns what it needs. It is called rarely, and by one thread at a time.
  std::function<std::vector<SourceFrame>(CodeAddress)> locate;
  /// It lasts only for begin_kernel().
  std::function<std::optional<Variable>(std::string_view symbol)> find_variable;
};

class KernelObserver {
 public:
  virtual ~KernelObserver() = default;

  /// For each worker that takes part, on its thread. It ends before finish().
  virtual std::unique_ptr<TeamObserver> observe_teams() = 0;
  /// No more teams need to begin.
  virtual bool is_stopped() const = 0;
  /// The engine has given the launch up, so some teams will never begin. Each worker says so.
  virtual void abandon() {}
  /// Before anything can see the launch complete. The result includes the launch.
  virtual Past finish(bool has_faulted) = 0;
};

/// A copy or a fill. Ends that are not the device's own memory are ignored.
struct Transfer {
  Address to = 0;
  Address from = 0;  ///< Zero for a fill.
  uint64_t bytes = 0;
  /// "cudaMemcpyAsync", if a CUDA program has asked for it. It lives for ever.
  const char* call = nullptr;
  SourceFrame place;  ///< Of that call.
};

/// Thread-safe.
class Observer {
 public:
  virtual ~Observer() = default;

  /// All that the host has seen complete. Work follows this, as of the moment of its submission.
  virtual Past host_past() = 0;
  /// A wait or a query has told some host thread that this work is complete.
  virtual void host_saw(const Past& past) = 0;

  // `after` is all that the driver has the work follow, whatever else happens to be complete.
  /// Null if the launch cannot be checked.
  virtual std::unique_ptr<KernelObserver> begin_kernel(const KernelLaunch& launch,
                                                       const Past& after) = 0;
  /// Just before the bytes move. The result includes the transfer.
  virtual Past transfer(const Transfer& transfer, const Past& after) = 0;

  /// If not, a mistake is the fault that it would be with no observer, whatever is told of it.
  virtual bool takes_mistakes() const { return true; }
  /// A wrong copy or free, which the driver has refused.
  virtual void mistake(const Mistake& mistake, std::string_view call) = 0;
  /// See tenure/memory_checker.h.
  virtual void data_event(const tenure_data_event& event) = 0;
};

}  // namespace tenure::check
