#include "plugins/amdgpu/operation_chain.h"

#include <chrono>
#include <cstring>
#include <tuple>

#include "common/base/backoff.h"

namespace tenure::amdgpu {

OperationChain::OperationChain(Runtime& runtime, hsa_agent_t gpu, QueuePool& queues,
                               StagingPool& staging)
    : runtime_(runtime), gpu_(gpu), queues_(queues), staging_pool_(staging) {
  staging_pool_.add_borrower(*this);
}

OperationChain::~OperationChain() {
  // Only an alarm can fail this, and whoever drained the stream has been told of that.
  std::ignore = synchronize();
  staging_pool_.remove_borrower(*this);
}

Result<OperationChain::Draft> OperationChain::begin(size_t staging_bytes) {
  TENURE_TRY(runtime_.alarm.check());
  Signal done = TENURE_TRY(runtime_.signals.take(gpu_));
  std::unique_lock lock(lock_);
  for (;;) {
    if (Operation* operation = reserve(staging_bytes)) [[likely]] {
      operation->done = std::move(done);
      adder_ = std::this_thread::get_id();
      return Draft(operation, {this});
    }
    lock.unlock();
    TENURE_TRY(make_room());
    lock.lock();
  }
}

Operation* OperationChain::reserve(size_t staging_bytes) {
  if (begun_ - retired_ == kMostOperations)
    return nullptr;
  Operation& operation = at(begun_);
  if (staging_bytes != 0) {
    if (!staging_.has_room_for(staging_bytes)) {
      std::byte* block = staging_.is_full() ? nullptr : staging_pool_.take();
      if (block == nullptr)
        return nullptr;
      staging_.add_block(block);
    }
    operation.staging = staging_.take(staging_bytes);
  }
  if (begun_ != retired_)
    operation.previous = at(begun_ - 1).done;
  ++begun_;
  return &operation;
}

Status OperationChain::make_room() {
  for (Backoff backoff;; backoff.pause()) {
    std::unique_lock lock(lock_);
    const uint64_t in_flight = begun_ - retired_;
    // The GPU works on the newer half while the caller prepares more.
    const uint64_t older_half = retired_ + (in_flight + 1) / 2;
    const bool is_at_limit = in_flight == kMostOperations || staging_.is_full();
    lock.unlock();

    if (!is_at_limit && TENURE_TRY(staging_pool_.replenish()))
      return {};
    if (in_flight != 0)
      return wait_for(older_half);
    // Other streams hold every block.
    TENURE_TRY(runtime_.alarm.check());
  }
}

Result<Queue*> OperationChain::queue() {
  if (!queue_)
    queue_ = TENURE_TRY(queues_.lease());
  return queue_.get();
}

void OperationChain::commit(Draft draft) {
  const Operation* operation = draft.release();
  if (!operation->download.empty())
    downloads_.fetch_add(1, std::memory_order_relaxed);
  committed_.store(begun_, std::memory_order_release);
}

void OperationChain::discard(Operation& operation) {
  const std::lock_guard lock(lock_);
  --begun_;
  clear(operation, operation.staging.empty() ? nullptr : staging_.release_newest());
}

void OperationChain::retire(uint64_t end) {
  while (retired_ < end) {
    Operation& operation = at(retired_++);
    const bool is_staged = !operation.staging.empty();
    if (!operation.download.empty()) {
      if (is_staged && !operation.refusal && !runtime_.alarm.is_raised())
        std::memcpy(operation.download.data(), operation.staging.data(), operation.download.size());
      downloads_.fetch_sub(1, std::memory_order_release);
    }
    if (operation.refusal) [[unlikely]]
      refusal_ = std::move(operation.refusal);
    clear(operation, is_staged ? staging_.release_oldest() : nullptr);
  }
}

Status OperationChain::take_refusal() {
  if (!refusal_) [[likely]]
    return {};
  return Failure(adder_ == std::this_thread::get_id() ? *std::exchange(refusal_, std::nullopt)
                                                      : *refusal_);
}

void OperationChain::clear(Operation& operation, std::byte* freed_block) {
  operation.done.set_queue(nullptr);
  operation = {};
  if (freed_block != nullptr)
    staging_pool_.give_back(freed_block);
  if (retired_ == begun_)
    queue_.reset();
}

Signal OperationChain::signal_before(uint64_t end) {
  const std::lock_guard lock(lock_);
  return end <= retired_ ? Signal() : at(end - 1).done;
}

template <class Predicate>
bool OperationChain::any_download(Predicate matches) {
  if (downloads_.load(std::memory_order_acquire) == 0)
    return false;
  const std::lock_guard lock(lock_);
  const uint64_t end = committed_.load(std::memory_order_acquire);
  for (uint64_t index = retired_; index < end; ++index) {
    if (!at(index).download.empty() && matches(at(index)))
      return true;
  }
  return false;
}

bool OperationChain::will_write(Bytes host) {
  return any_download([&](const Operation& operation) {
    const Bytes written = operation.download;
    return written.data() < host.data() + host.size() &&
           host.data() < written.data() + written.size();
  });
}

bool OperationChain::has_staged_download() {
  return any_download([](const Operation& operation) { return !operation.staging.empty(); });
}

Status OperationChain::wait_for(uint64_t end) {
  const Signal last = signal_before(end);
  // An alarm completes the packets that copies are held for, and shows again in the last wait.
  while (const Signal packet = feeder_.feed(end))
    std::ignore = runtime_.signals.wait(packet);
  Status status = last ? runtime_.signals.wait(last) : runtime_.alarm.check();
  if (!status) [[unlikely]]
    let_copies_run_out(end);
  const std::lock_guard lock(lock_);
  retire(end);
  return status ? take_refusal() : status;
}

// Abandoned packets have broken the chain, so the last operation no longer speaks for the others.
void OperationChain::let_copies_run_out(uint64_t end) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(1);
  for (uint64_t index = end - std::min(end, kMostOperations); index < end; ++index) {
    if (const Signal signal = signal_before(index + 1))
      runtime_.signals.wait_until(signal, deadline);
  }
}

Result<bool> OperationChain::is_done() {
  feeder_.feed();
  const uint64_t end = committed_.load(std::memory_order_acquire);
  const Signal last = signal_before(end);
  const bool has_finished = !last || runtime_.signals.has_finished(last);
  if (runtime_.alarm.is_raised()) [[unlikely]]
    TENURE_TRY(wait_for(end));
  if (has_finished) {
    const std::lock_guard lock(lock_);
    retire(end);
    TENURE_TRY(take_refusal());
  }
  return has_finished;
}

void OperationChain::retire_finished() {
  feeder_.feed();
  const std::lock_guard lock(lock_);
  const uint64_t end = committed_.load(std::memory_order_acquire);
  while (retired_ < end && runtime_.signals.has_finished(at(retired_).done))
    retire(retired_ + 1);
}

}  // namespace tenure::amdgpu
