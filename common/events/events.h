// The one stream of what happens: constructs, their mappings and operations, and the times that
// devices take. The profile, LIBOMPTARGET_INFO, OMPT, the table of transfers and a driver's checker
// listen to it. Whoever has an event tests is_heard() first, which is all that it costs unheard.

#pragma once

#include <sys/types.h>

#include <array>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "common/base/host_range.h"
#include "common/base/map_type.h"
#include "common/os/process_wide.h"

namespace tenure {
struct Report;
}

namespace tenure::events {

/// It is the same for all processes of a machine, so their timelines line up.
using Clock = std::chrono::steady_clock;

/// In place of a device's OpenMP number.
inline constexpr int kHost = -1;

/// One list item. See source_text.h for `name`, and for a construct's `source`.
struct Item {
  const char* name;
  Range host;
  /// The array or structure that `host` is a section of.
  HostAddress base;
  /// The counterpart of `host.begin`, or 0.
  uint64_t device;
  MapType type;
};

/// One execution of a directive, or one call of an omp_target_* routine.
struct Construct {
  enum class Kind { kTarget, kEnterData, kExitData, kUpdate, kRoutine };

  Kind kind;
  /// "target update", or the routine's.
  std::string_view name;
  int device;
  bool is_nowait = false;
  const char* source = nullptr;
  /// In the program's code.
  const void* return_address = nullptr;
  /// As the compiler gives them, with no device addresses.
  std::span<const Item> clauses;

  uint64_t id = 0;
  pid_t thread = 0;
  Clock::time_point start;
  /// When it let go of that thread, if that was before its end.
  std::optional<Clock::time_point> deferred;

  /// What an OMPT tool keeps with it.
  struct {
    uint64_t data = 0;
    void* task = nullptr;
    void* target_task = nullptr;
  } tool;
};

/// What happened to one item, or to the mapping around it.
struct MappingChange {
  enum class Kind {
    kCreated,   ///< Nothing has been copied yet.
    kDeclared,  ///< The image with a `declare target` variable has been loaded.
    kJoined,
    kLeft,
    kRemoved,  ///< Its copies are complete, and its memory is still there.
    kAbsent,
  };

  Kind kind;
  int device;
  Item item;
  /// Null if the runtime acts by itself, as when a library is closed.
  const Construct* construct = nullptr;
  /// After joining or leaving. Unset if counts cannot end the mapping.
  std::optional<uint64_t> references;
  uint32_t holds = 0;
};

enum class Work {
  kKernel,
  kToDevice,
  kFromDevice,
  kBetweenDevices,
  kFill,
  kAllocation,
  kLoad,
  kFree,
  kAssociation,
  kDisassociation,
};

/// Something that a construct asks of a device. Its end means that it has been queued.
struct Operation {
  struct Place {
    int device = kHost;
    uint64_t address = 0;
  };

  Work work;
  uint64_t bytes = 0;
  /// An allocation and an association go from the host's data to the device's, and a free has only
  /// `from`. An allocation's address is known at its end.
  Place from;
  Place to;
  /// The list item's. Null for the runtime's own data, such as an attached pointer.
  const char* name = nullptr;
  /// Whether it is the program's data in a mapping, and so not a private copy, for instance.
  bool is_mapped = false;
  uint32_t requested_teams = 0;

  Construct* construct = nullptr;
  Clock::time_point start;
  /// An OMPT tool's.
  uint64_t tool_data = 0;
};

/// What a device has finished, by its own clock where it has one. It may come on any thread, but
/// before the end of its cause's construct.
struct Activity {
  struct Shape {
    std::array<uint32_t, 3> blocks;
    std::array<uint32_t, 3> threads;
    uint32_t dynamic_shared_bytes;
  };

  Work work;
  uint64_t bytes = 0;
  /// These two are a kernel's. One that makes its own teams has no shape.
  std::string symbol;
  std::optional<Shape> shape;
  /// Unset unless Tenure's runtime asked for it.
  std::optional<Operation> cause;
  Clock::time_point start;
  Clock::time_point end;
};

/// An image on a device.
struct LoadedImage {
  int device;
  uint64_t id;
  /// The program or library that holds it.
  const char* file;
  Range bytes;
};

/// Each method may run on any thread, beside others. Strings and items last only for the call.
class Listener {
 public:
  virtual void device_opened(int /*device*/) {}
  virtual void image_loaded(const LoadedImage&) {}
  virtual void image_unloaded(const LoadedImage&) {}

  virtual void construct_began(Construct&) {}
  /// What it maps, once the device addresses are known.
  virtual void items_mapped(Construct&, std::span<const Item>) {}
  /// Everything that it queued is done.
  virtual void construct_ended(Construct&) {}
  virtual void mapping_changed(const MappingChange&) {}
  virtual void operation_began(Operation&) {}
  virtual void operation_ended(Operation&) {}

  // These two come only while someone wants times. Activities of one `lane` do not overlap.
  virtual void activity_finished(const std::string& /*lane*/, const Activity&) {}
  virtual void memory_use_changed(std::string_view /*device*/, uint64_t /*bytes*/) {}

  /// A plugin is about to publish its report.
  virtual void plugin_closing(Report&) {}

 protected:
  ~Listener() = default;
};

namespace detail {
TENURE_PROCESS_WIDE extern std::atomic<size_t> listener_count;
TENURE_PROCESS_WIDE std::span<Listener* const> listeners();
}  // namespace detail

/// For the rest of the process. Subscribing again does nothing.
TENURE_PROCESS_WIDE void subscribe(Listener& listener);

inline bool is_heard() { return detail::listener_count.load(std::memory_order_relaxed) != 0; }

/// emit(&Listener::construct_began, construct).
template <class Method, class... Args>
void emit(Method method, Args&&... args) {
  for (Listener* listener : detail::listeners())
    (listener->*method)(args...);
}

/// How many listeners want devices to time their work, which slows it.
TENURE_PROCESS_WIDE extern std::atomic<int> wanting_times;

/// The operation that this thread is queueing, or null.
TENURE_PROCESS_WIDE const Operation*& current_operation();

}  // namespace tenure::events
