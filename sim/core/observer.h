#pragma once

// What the engines and the drivers tell a checker. Driver::observer() is null unless checks
// are on, so an unchecked run pays one test of a pointer for each memory instruction.

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sim/core/past.h"
#include "sim/core/source_lines.h"
#include "sim/core/types.h"

struct tenure_data_event;

namespace tenure::sim {

/// What fresh global and shared memory holds, in every aligned four bytes. It is a NaN as a float
/// and as a double, and it travels with every copy, so that registers need no shadow.
inline constexpr uint32_t kUnsetWord = 0x7FF5'A5A5;
/// `bytes` starts at a multiple of four.
void fill_as_unset(std::span<std::byte> bytes);

/// Names an instruction, the same in every launch of its kernel. Only its engine can read it.
using CodeAddress = uint64_t;

/// Some lanes of a warp (a wave, on AMD) at one instruction. Lane `l` is the team's thread
/// `warp * warp_size + l`.
struct WarpStep {
  CodeAddress code = 0;
  uint64_t lanes = 0;  ///< Never none.
  uint32_t warp = 0;
};

enum class MemorySpace : uint8_t { kGlobal, kShared, kPrivate };

/// What the instruction itself says. Most ordering comes from fences instead.
enum class Ordering : uint8_t {
  kPlain,
  kRelaxed,   ///< Also volatile, release, and a load that bypasses the cache (glc).
  kAcquires,  ///< Also acq_rel.
};

enum class AtomicKind : uint8_t { kArithmetic, kExchange, kCompareAndSwap };

/// One instruction's valid accesses to one space. A generic access may take a call for each space.
struct WarpAccess : WarpStep {
  MemorySpace space = MemorySpace::kGlobal;
  Ordering ordering = Ordering::kPlain;
  uint32_t bytes = 0;  ///< Of each lane: all the elements of a vector.
  /// By lane; or null, which is far quicker to check, if lane `l` is at `origin + l * stride`. A
  /// shared address is an offset into Team::shared_memory. Private ones are not looked at.
  const Address* addresses = nullptr;
  Address origin = 0;
  uint64_t stride = 0;
  /// Of a store: lane `l` stores the bytes at `values + l * bytes`.
  const std::byte* values = nullptr;

  Address address(unsigned lane) const {
    return addresses != nullptr ? addresses[lane] : origin + lane * stride;
  }
};

struct AtomicOutcome {
  AtomicKind kind = AtomicKind::kArithmetic;
  bool returns_old_value = true;
  /// The lanes that found zero and left one, as taking a lock does.
  uint64_t turned_zero_to_one = 0;
};

/// An engine's answers about the team that it is running.
class Team {
 public:
  struct Call {
    CodeAddress code = 0;
    std::string_view function;  ///< That holds it. Empty if only the debug information knows.
  };

  /// The instruction that is being reported, and then the calls that led there.
  virtual std::vector<Call> call_stack(const WarpStep& step) const = 0;
  /// Filled by fill_as_unset() when the team begins.
  virtual std::span<const std::byte> shared_memory() const = 0;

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
  virtual void begin_team(uint64_t index, const Team& team) = 0;
  virtual void end_team() = 0;

  /// After a load from global or shared memory, but not from parameters or constants. If it is
  /// true the warp may hold unset bytes, and is *traced* from its next instruction to its end.
  [[nodiscard]] virtual bool load(const WarpAccess& access) = 0;
  /// Before a store. Only a traced warp reports those to private memory.
  virtual void store(const WarpAccess& access) = 0;
  /// Around an atomic read-modify-write. A mistake is a wait without end, which the engine stops.
  virtual void begin_atomic(const WarpAccess& access) = 0;
  [[nodiscard]] virtual std::optional<Mistake> end_atomic(const WarpAccess& access,
                                                          AtomicOutcome outcome) = 0;

  /// Before a traced warp computes with a register whose low 32 bits are kUnsetWord, in the lanes
  /// given. Arithmetic, comparisons and conversions from or to floats compute. Moves, selections,
  /// shuffles, loads, stores, calls, conversions between integers, and bitwise, shifting and
  /// packing instructions do not: that is how compilers copy a structure with its padding.
  virtual void compute_with_unset(const WarpStep& step) = 0;

  /// Of any scope. On AMD, the invalidation of a vector cache.
  virtual void fence(uint32_t warp) = 0;
  /// When a warp's lanes have met at bar.warp.sync.
  virtual void sync_warp(uint32_t warp) = 0;
  /// When a barrier completes, before any thread goes on.
  virtual void barrier() = 0;

  /// Takes the place of a fault, though not of a trap or a failed assertion. If the mistake is an
  /// access and this is true, the lanes go on: they store nothing and load zeros. Otherwise the
  /// launch stops, and counts as a success. `address` is the global one at fault, or zero.
  virtual bool mistake(const WarpStep& step, const Mistake& mistake, Address address) = 0;
};

struct KernelLaunch {
  std::string_view symbol;
  int device = 0;
  Dim3 teams;
  Dim3 threads;  ///< Of a full team.
  uint32_t warp_size = 0;
  /// The instruction set shows no sign of an atomic store, nor of any ordering within a team.
  bool hides_ordering = false;
  /// A warp is one thread of the program, whose lanes all do the same but in vector loops.
  bool warps_are_threads = false;
  /// The same for all launches of one loaded kernel, and for no other that `locate` outlives.
  const void* identity = nullptr;
  /// An instruction's source, and then the calls that it was inlined at. The checker keeps this,
  /// so it owns what it needs. It is called rarely, and by one thread at a time.
  std::function<std::vector<SourceFrame>(CodeAddress)> locate;
};

class KernelObserver {
 public:
  virtual ~KernelObserver() = default;

  /// For each worker that takes part, on its thread. It ends before finish().
  virtual std::unique_ptr<TeamObserver> observe_teams() = 0;
  /// Before anything can see the launch complete. The result includes the launch.
  virtual Past finish() = 0;
};

/// A copy or a fill. Ends that are not the device's own memory are ignored.
struct Transfer {
  Address to = 0;
  Address from = 0;  ///< Zero for a fill.
  uint64_t bytes = 0;
};

/// Thread-safe.
class Observer {
 public:
  virtual ~Observer() = default;

  /// All that the host has seen complete. Work follows this, as of the moment of its submission.
  virtual Past host_past() = 0;
  /// A wait or a query has told some host thread that this work is complete.
  virtual void host_saw(const Past& past) = 0;

  // `after` is all that the work is promised to follow, whatever else happens to be complete.
  virtual std::unique_ptr<KernelObserver> begin_kernel(KernelLaunch launch, const Past& after) = 0;
  /// Just before the bytes move. The result includes the transfer.
  virtual Past transfer(const Transfer& transfer, const Past& after) = 0;

  /// A wrong copy or free, which the driver has refused.
  virtual void mistake(const Mistake& mistake, std::string_view call) = 0;
  /// See tenure/memory_checker.h.
  virtual void data_event(const tenure_data_event& event) = 0;
};

}  // namespace tenure::sim
