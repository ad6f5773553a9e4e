#pragma once

#include <deque>
#include <map>
#include <mutex>
#include <set>

#include "sim/core/driver.h"
#include "sim/core/handles.h"
#include "sim/cuda/belongings.h"
#include "sim/cuda/context.h"
#include "sim/cuda/images.h"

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
  const int registers;  ///< Of each thread.
  const bool uses_heap;
  std::atomic<int> most_dynamic_shared_bytes;
};

/// What cuLinkAddData was given. The caller serialises its use.
struct Link {
  Context& context;
  const ErrorLog log;
  std::string text;
};

/// Everything that libcuda.so.1 knows. It is never destroyed.
struct Library {
  Library();
  static Library& instance();

  /// A context beside the device's primary one, with one reference.
  Context& create_context(int device);
  /// All that there have been, the primary ones first.
  std::vector<Context*> all_contexts();
  /// What happens when the last reference to a context goes.
  void destroy(Context& context);

  Driver driver{Vendor::kNvidia};
  std::atomic<bool> is_initialised = false;
  const int version;  ///< 12040 for CUDA 12.4.
  /// A kernel is loaded when it is first looked up, and not with its module.
  const bool loads_lazily;
  std::deque<Context> contexts;  ///< The primary ones, by device.
  std::mutex lifetime_mutex;
  Audit::Counter& live_contexts = driver.audit().live("context");
  HandleTable<Stream> streams{driver.audit(), "stream"};
  HandleTable<Event> events{driver.audit(), "event"};
  HandleTable<Module> modules{driver.audit(), "module"};
  HandleTable<Function> functions{driver.audit(), "function"};
  HandleTable<Link> links{driver.audit(), "link"};
  Belongings belongings{driver};

  /// Tells of something that the software GPU lacks, unless it has before, and fails the run.
  void report_lack(std::string what, std::string advice, std::string_view place);

 private:
  std::mutex lacks_mutex_;
  std::set<std::string> lacks_;
  std::mutex created_mutex_;
  std::deque<Context> created_contexts_;
};

}  // namespace tenure::sim::cuda
