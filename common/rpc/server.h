#pragma once

#include <pthread.h>

#include <atomic>
#include <chrono>
#include <memory>
#include <optional>

#include "common/device/device.h"
#include "common/rpc/kernel_heap.h"
#include "common/rpc/port.h"

namespace tenure::rpc {

/// Answers the calls that LLVM libc's GPU code makes to the host, for one module, on a thread of
/// its own that makes no driver call. It must end before the module does.
class Server {
 public:
  /// The device called exit or abort.
  struct Ending {
    bool is_abort = false;
    int status = 0;
  };

  /// Who acts on an Ending, once the kernel has finished. No driver can cancel a kernel, so if it
  /// runs on past the exit timeout the server ends the process, with no teardown.
  enum class OnEnding {
    kCallerAsks,  ///< See take_ending.
    kEndProcess,  ///< The thread that sees the kernel finish calls exit or abort.
  };

  /// Null, with nothing taken, if the image has no client or no code that uses it.
  static Result<std::unique_ptr<Server>> start_if_needed(Device& device, Module& module,
                                                         const Image& image, OnEnding on_ending);
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  /// Waits for the module's queued kernels, which may still call.
  ~Server();

  /// For a kernel that has been seen to finish.
  std::optional<Ending> take_ending();

 private:
  enum class Stage { kRunning, kEndingAnnounced, kEndingKnown, kEndingTaken };
  using Clock = std::chrono::steady_clock;

  struct Join {
    using Handle = pthread_t;
    static constexpr Resource kKind = Resource::kThread;
    Status operator()(pthread_t thread) const;
  };

  Server(Device& device, Module& module, OnEnding on_ending, bool has_tags, Buffer port_memory,
         Buffer heap_memory, uint64_t heap_bytes);

  Status start_thread();
  void run();
  /// Answers whether there was any call.
  bool serve_waiting_calls();
  void serve(Port& port);
  void serve_malloc(Port& port);
  void serve_free(Port& port);
  void serve_ending(Port& port, bool is_abort);
  void end_process();

  Device& device_;
  const PendingWork::Time module_loaded_;
  const OnEnding on_ending_;
  const bool has_tags_;

  const Buffer port_memory_;
  const Buffer heap_memory_;
  const Ports ports_;
  KernelHeap heap_;

  std::atomic<Stage> stage_ = Stage::kRunning;
  /// Both are written before kEndingKnown.
  Ending ending_;
  Clock::time_point ending_deadline_;

  std::atomic<bool> is_stopping_ = false;
  Owner<Join> thread_;
};

}  // namespace tenure::rpc
