#include "sim/cuda/context.h"

#include <unistd.h>

#include <csignal>

#include "sim/cuda/call.h"

namespace tenure::sim::cuda {

Context::Context(Driver& driver, int device, const Model& model)
    : device(device),
      model(model),
      driver_(driver),
      default_stream_(std::make_shared<Stream>(*this, true)) {
  reset();
}

std::shared_ptr<Stream> Context::create_stream(bool is_blocking, int priority) {
  const std::lock_guard lock(mutex_);
  return streams_.emplace_back(std::make_shared<Stream>(*this, is_blocking, priority));
}

std::shared_ptr<Stream> Context::stream_of_this_thread() {
  const std::lock_guard lock(mutex_);
  std::shared_ptr<Stream>& own = streams_of_threads_[gettid()];
  if (own)
    return own;
  own = streams_.emplace_back(std::make_shared<Stream>(*this, true));
  // A stream goes with its thread.
  std::erase_if(streams_of_threads_, [&](const auto& known) {
    if (tgkill(getpid(), known.first, 0) == 0)
      return false;
    retired_.push_back({known.second->queue.mark(), true});
    std::erase(streams_, known.second);
    return true;
  });
  return own;
}

void Context::retire_stream(const Stream& stream) {
  const std::lock_guard lock(mutex_);
  retired_.push_back({stream.queue.mark(), stream.is_blocking});
  std::erase_if(retired_, [&](const Retired& retired) {
    if (!retired.end.is_reached())
      return false;
    await({retired.end});  // A later wait for the context no longer could.
    return true;
  });
  std::erase_if(streams_, [&](const auto& known) { return known.get() == &stream; });
}

std::vector<WorkQueue::Mark> Context::marks(bool only_blocking) const {
  std::vector<WorkQueue::Mark> all;
  const std::lock_guard lock(mutex_);
  for (const std::shared_ptr<Stream>& stream : streams_)
    if (stream->is_blocking || !only_blocking)
      all.push_back(stream->queue.mark());
  for (const Retired& retired : retired_)
    if (retired.was_blocking || !only_blocking)
      all.push_back(retired.end);
  return all;
}

std::vector<WorkQueue::Mark> Context::implicit_dependencies(const Stream& stream) const {
  if (&stream == default_stream_.get())
    return marks(/*only_blocking=*/true);
  if (stream.is_blocking)
    return {default_stream_->queue.mark()};
  return {};
}

WorkQueue::Mark Context::submit(Stream& stream, WorkQueue::Work work, AfterFault after_fault) {
  Past seen = host_past(driver_);
  if (OuterCall::of_this_thread().name != nullptr)
    seen.promise = check::promise_call();
  return stream.queue.submit([this, after_fault, earlier = implicit_dependencies(stream),
                              seen = std::move(seen), work = std::move(work)](Past& past) {
    past.submit(seen);
    for (const WorkQueue::Mark& mark : earlier)
      past.join(mark.wait());
    driver_.delay_completion();
    if (fault == CUDA_SUCCESS || after_fault == AfterFault::kRun)
      work(past);
  });
}

std::vector<WorkQueue::Mark> Context::outstanding(const Stream& stream) const {
  std::vector<WorkQueue::Mark> all = implicit_dependencies(stream);
  all.push_back(stream.queue.mark());
  return all;
}

std::vector<WorkQueue::Mark> Context::outstanding() const {
  std::vector<WorkQueue::Mark> all = marks(/*only_blocking=*/false);
  all.push_back(default_stream_->queue.mark());
  return all;
}

void Context::await(const std::vector<WorkQueue::Mark>& marks) const {
  for (const WorkQueue::Mark& mark : marks)
    host_saw(driver_, mark.wait());
}

void Context::drain() const {
  for (const WorkQueue::Mark& mark : outstanding())
    mark.wait();
}

void Context::reset() {
  id = fresh_handle();
  fault = CUDA_SUCCESS;
  stack_bytes = 1024;
  printf_bytes = 1 << 20;
  heap.limit = 8 << 20;
  heap.used = 0;
  is_heap_fixed = false;
  const std::lock_guard lock(mutex_);
  streams_.clear();
  streams_of_threads_.clear();
}

}  // namespace tenure::sim::cuda
