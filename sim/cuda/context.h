#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "dynamic_cuda/api/types.h"
#include "sim/core/driver.h"
#include "sim/core/handles.h"
#include "sim/cuda/model.h"
#include "sim/cuda/work_queue.h"
#include "sim/driver_support/ordering.h"
#include "sim/ptx/launch.h"

namespace tenure::sim::cuda {

class Context;

struct Stream {
  Stream(Context& context, bool is_blocking, int priority = 0)
      : context(context), is_blocking(is_blocking), priority(priority) {}

  Context& context;
  const bool is_blocking;  ///< It takes turns with the context's default stream.
  const int priority;      ///< It is only a hint, which is not taken.
  const uint64_t id = fresh_handle();
  WorkQueue queue;
};

/// As in the real driver, a context's handle outlives its last release. Thread-safe.
class Context {
 public:
  Context(Driver& driver, int device, const Model& model);

  std::shared_ptr<Stream> create_stream(bool is_blocking, int priority);
  /// The calling thread's own default stream.
  std::shared_ptr<Stream> stream_of_this_thread();
  /// The stream's work goes on, and is still outstanding.
  void retire_stream(const Stream& stream);
  const std::shared_ptr<Stream>& default_stream() const { return default_stream_; }

  enum class AfterFault { kDrop, kRun };
  /// Queues `work` behind all that it is promised to follow.
  WorkQueue::Mark submit(Stream& stream, WorkQueue::Work work,
                         AfterFault after_fault = AfterFault::kDrop);
  /// All that the next work on `stream` will follow.
  std::vector<WorkQueue::Mark> outstanding(const Stream& stream) const;
  /// The marks of all streams.
  std::vector<WorkQueue::Mark> outstanding() const;
  /// A wait that the program can count on.
  void await(const std::vector<WorkQueue::Mark>& marks) const;
  /// A wait that the driver happens to make, and that therefore hides no race.
  void drain() const;

  /// Back to the state of a new context.
  void reset();

  const int device;
  const Model model;

  /// Changed only under Library::lifetime_mutex.
  std::atomic<int> references = 0;
  std::atomic<uint64_t> id = 0;  ///< Another after each reset.
  std::atomic<unsigned> flags = 0;
  /// A kernel's fault, which every later call returns.
  std::atomic<CUresult> fault = CUDA_SUCCESS;
  std::atomic<size_t> stack_bytes = 0;
  std::atomic<size_t> printf_bytes = 0;
  ptx::Heap heap;
  /// A kernel that can call malloc has been launched, so the heap has its size for good.
  std::atomic<bool> is_heap_fixed = false;

 private:
  struct Retired {
    WorkQueue::Mark end;
    bool was_blocking;
  };

  /// The marks of the streams other than the default one.
  std::vector<WorkQueue::Mark> marks(bool only_blocking) const;
  std::vector<WorkQueue::Mark> implicit_dependencies(const Stream& stream) const;

  Driver& driver_;
  const std::shared_ptr<Stream> default_stream_;
  mutable std::mutex mutex_;
  std::vector<std::shared_ptr<Stream>> streams_;
  std::vector<Retired> retired_;
  std::map<pid_t, std::shared_ptr<Stream>> streams_of_threads_;
};

}  // namespace tenure::sim::cuda
