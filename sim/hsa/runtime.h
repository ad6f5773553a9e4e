#pragma once

#include <deque>
#include <mutex>
#include <vector>

#include "sim/core/driver.h"
#include "sim/core/handles.h"
#include "sim/hsa/async_handlers.h"
#include "sim/hsa/copy_engine.h"
#include "sim/hsa/executable.h"
#include "sim/hsa/locked_ranges.h"
#include "sim/hsa/queue.h"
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
  void complete(Signal& signal, std::optional<uint64_t> start_time, std::string_view user);

  void add_event_handler(EventHandler handler);
  void raise_memory_fault(const Agent& agent, Address address);

  /// Each agent has an engine for copies from the host, one for copies to other agents, and one
  /// for those that name it twice.
  CopyEngine& copy_engine(const Agent& to, const Agent& from);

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
  AsyncHandlers async_handlers;
  std::atomic<bool> profiles_copies = false;

 private:
  void end_all_handles();

  Audit::Counter& openings_ = driver.audit().live("runtime");
  std::deque<CopyEngine> copy_engines_;

  std::mutex opening_mutex_;
  std::mutex handlers_mutex_;
  std::vector<EventHandler> event_handlers_;
};

}  // namespace tenure::sim::hsa
