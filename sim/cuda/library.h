#pragma once

#include <deque>
#include <map>
#include <mutex>

#include "sim/core/driver.h"
#include "sim/core/handles.h"
#include "sim/cuda/context.h"

namespace tenure::sim::cuda {

struct Event {
  /// One call of cuEventRecord. The time is set before the mark is reached.
  struct Record {
    WorkQueue::Mark mark;
    std::shared_ptr<const uint64_t> nanoseconds;
  };

  Event(Context& context, bool is_timed) : context(context), is_timed(is_timed) {}

  Record latest() const {
    const std::lock_guard lock(mutex_);
    return latest_;
  }
  void set_latest(Record record) {
    const std::lock_guard lock(mutex_);
    latest_ = std::move(record);
  }

  Context& context;
  const bool is_timed;

 private:
  mutable std::mutex mutex_;
  Record latest_;
};

struct Module {
  Context& context;
  const std::shared_ptr<const ptx::Program> program;
  const int ptx_architecture;
  std::mutex mutex;
  std::map<const ptx::Kernel*, uint64_t> function_handles;
};

struct Function {
  Context& context;
  const std::shared_ptr<const ptx::Program> program;
  const ptx::Kernel& kernel;
  const int ptx_architecture;
  std::atomic<int> most_dynamic_shared_bytes;
};

/// Everything that libcuda.so.1 knows. It is never destroyed.
struct Library {
  Library();
  static Library& instance();

  /// What happens when the last reference to a context goes.
  void destroy(Context& context);

  Driver driver{Vendor::kNvidia};
  std::atomic<bool> is_initialised = false;
  std::deque<Context> contexts;  ///< By device.
  std::mutex lifetime_mutex;
  Audit::Counter& live_contexts = driver.audit().live("context");
  HandleTable<Stream> streams{driver.audit(), "stream"};
  HandleTable<Event> events{driver.audit(), "event"};
  HandleTable<Module> modules{driver.audit(), "module"};
  HandleTable<Function> functions{driver.audit(), "function"};
};

// The limits of every device, which are those of an A100.
inline constexpr int kMostThreadsPerBlock = 1024;
inline constexpr Dim3 kLargestBlock{1024, 1024, 64};
inline constexpr Dim3 kLargestGrid{INT32_MAX, 65535, 65535};
inline constexpr int kSharedBytesPerBlock = 48 << 10;
inline constexpr int kMostSharedBytesPerBlock = 163 << 10;

}  // namespace tenure::sim::cuda
