#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <vector>

#include "dynamic_cuda/api/types.h"
#include "sim/core/driver.h"
#include "sim/cuda/work_queue.h"
#include "sim/ptx/launch.h"

namespace tenure::sim::cuda {

class Context;

struct Stream {
  Stream(Context& context, bool is_blocking) : context(context), is_blocking(is_blocking) {}

  Context& context;
  const bool is_blocking;  ///< It takes turns with the context's default stream.
  WorkQueue queue;
};

/// A device's primary context. As in the real driver, its handle outlives its releases.
/// Thread-safe.
class Context {
 public:
  Context(Driver& driver, int device, int architecture);

  std::shared_ptr<Stream> create_stream(bool is_blocking);
  /// The stream's work goes on, and synchronize() still waits for it.
  void retire_stream(const Stream& stream);
  const std::shared_ptr<Stream>& default_stream() const { return default_stream_; }

  /// Queues `work` behind all that it is promised to follow. After a fault it is dropped.
  WorkQueue::Mark submit(Stream& stream, std::function<void()> work);
  /// All that the next work on `stream` will follow.
  std::vector<WorkQueue::Mark> outstanding(const Stream& stream) const;
  void synchronize(const Stream& stream) const;
  void synchronize() const;

  /// Back to the state of a new context.
  void reset();

  const int device;
  const int architecture;  ///< 80 for sm_80.

  /// Changed only under Library::lifetime_mutex.
  std::atomic<int> references = 0;
  std::atomic<unsigned> flags = 0;
  /// A kernel's fault, which every later call returns.
  std::atomic<CUresult> fault = CUDA_SUCCESS;
  std::atomic<size_t> stack_bytes = 0;
  std::atomic<size_t> printf_bytes = 0;
  ptx::Heap heap;
  /// Copies to pageable memory that are still queued.
  std::atomic<int> pageable_writes = 0;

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
};

}  // namespace tenure::sim::cuda
