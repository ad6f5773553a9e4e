#pragma once

#include <deque>
#include <mutex>
#include <vector>

#include "sim/core/driver.h"
#include "sim/core/handles.h"
#include "sim/driver_support/ordering.h"
#include "sim/hsa/async_handlers.h"
#include "sim/hsa/copy_engine.h"
#include "sim/hsa/executable.h"
#include "sim/hsa/locked_ranges.h"
#include "sim/hsa/queue.h"
#include "sim/hsa/shared_pages.h"
#include "sim/hsa/topology.h"

namespace tenure::sim::hsa {

/// What the vendor's runtime does about an error that the program has no handler for.
[[noreturn]] void abort_unhandled(std::string_view what);

/// All the state of the library. It is never destroyed, and each part is thread-safe.
class Runtime {
 public:
  struct EventHandler {
    hsa_amd_system_event_callback_t function;
    void* data;
  };

  static Runtime& get();
  Runtime();

  /// hsa_init and hsa_shut_down. The last close ends every handle, but leaves it in the live count.
  void open();
  void close();
  bool is_open() const { return openings_ != 0; }

  template <class... Args>
  void violation(fmt::format_string<Args...> format, Args&&... args) {
    driver.audit().violation(fmt::vformat(format, fmt::make_format_args(args...)));
  }

  /// Ends a packet or a copy, which began at `start_time` if it is profiled.
  void complete(Signal& signal, const Past& past, std::optional<uint64_t> start_time,
                std::string_view user);

  void add_event_handler(EventHandler handler);
  /// Stops all the queues and copy engines of that GPU for good, as the kernel's driver does. Only
  /// the first fault of a process is reported.
  void raise_memory_fault(const Agent& agent, Address address);
  bool is_stopped(int device) const {
    return device != Agent::kCpu && (stopped_ & only_device(device)) != 0;
  }

  /// A GPU has two DMA engines, and a queue of kernels that copy within its own memory.
  enum class Engine { kFirstDma, kSecondDma, kKernels };
  CopyEngine& copy_engine(const Agent& agent, Engine engine);

  Driver driver{Vendor::kAmd};
  const Topology topology{driver.settings()};

  HandleTable<Signal> signals{driver.audit(), "signal"};
  HandleTable<Queue> queues{driver.audit(), "queue"};
  HandleTable<Executable> executables{driver.audit(), "executable"};
  /// A reader refers to the program's bytes, and a deserialised code object has a copy.
  HandleTable<Bytes> readers{driver.audit(), "code_object_reader"};
  HandleTable<std::vector<std::byte>> code_objects{driver.audit(), "code_object"};

  CodeMap code;
  LockedRanges locked;
  /// Where the kernel's driver has shared virtual memory, the vendor's runtime locks through that.
  /// It reads HSA_USE_SVM when it opens.
  std::atomic<bool> locks_in_place = true;
  SharedPages shared_pages{driver};
  /// 6020 for ROCm 6.2. It decides only which code objects are loaded.
  std::atomic<int> version = 0;
  AsyncHandlers async_handlers{driver};
  std::atomic<bool> profiles_copies = false;

 private:
  void end_all_handles();

  Audit::Counter& openings_ = driver.audit().live("runtime");
  std::deque<CopyEngine> copy_engines_;

  std::atomic<DeviceSet> stopped_ = 0;
  std::mutex opening_mutex_;
  std::mutex handlers_mutex_;
  std::vector<EventHandler> event_handlers_;
};

}  // namespace tenure::sim::hsa
