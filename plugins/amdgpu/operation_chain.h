#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <mutex>
#include <span>
#include <thread>

#include "common/base/spin_lock.h"
#include "plugins/amdgpu/copy_feeder.h"
#include "plugins/amdgpu/queue.h"
#include "plugins/amdgpu/runtime.h"
#include "plugins/amdgpu/staging_pool.h"
#include "plugins/amdgpu/staging_ring.h"

namespace tenure::amdgpu {

/// One packet or copy, with all that must stay as it is until that has finished.
struct Operation {
  Signal done;
  /// Of the operation before it on the stream, unless that was known to have finished.
  Signal previous;
  /// Of another stream's operation that it waits for.
  Signal awaited;
  std::span<std::byte> staging;
  PinnedMemory::Use pinned;
  /// Where a download goes. If there is staging, retiring the operation copies it there.
  std::span<std::byte> download;
  /// Why a copy that was held back was not made.
  std::optional<Error> refusal;
};

/// A stream's unfinished operations, oldest first. Each depends on the one before it, so a wait for
/// one is a wait for all up to it. Whichever thread sees operations finished retires them.
///
/// One thread at a time calls begin() and queue(), and any may call the rest. The lock is never
/// held while waiting for the GPU, nor while submitting to it.
class OperationChain final : StagingPool::Borrower {
  struct Discard {
    OperationChain* chain;
    void operator()(Operation* operation) const { chain->discard(*operation); }
  };

 public:
  /// A stream that gets further ahead of the GPU waits for it.
  static constexpr size_t kMostOperations = 128;

  /// An operation that is yet to be submitted. Unless it is committed, it leaves no trace.
  using Draft = std::unique_ptr<Operation, Discard>;

  OperationChain(Runtime& runtime, hsa_agent_t gpu, QueuePool& queues, StagingPool& staging);
  OperationChain(const OperationChain&) = delete;
  OperationChain& operator=(const OperationChain&) = delete;
  ~OperationChain();

  /// Fills in `done`, `previous` and `staging`, which is at most a block.
  Result<Draft> begin(size_t staging_bytes);
  /// The hardware queue for the draft. The stream keeps to it until it has nothing in flight.
  Result<Queue*> queue();
  Status submit_copy(Operation& draft, const Copy& copy) {
    return feeder_.submit(copy, committed_.load(std::memory_order_relaxed), draft.previous,
                          draft.done, draft.refusal);
  }
  /// Call it before a packet or an event comes to depend on the operations so far.
  Status feed_unattended() { return feeder_.feed_unattended(); }
  /// Call it once the operation has been submitted.
  void commit(Draft draft);

  /// Empty if nothing is in flight.
  Signal last_signal() { return signal_before(committed_.load(std::memory_order_acquire)); }
  /// Whether a download in flight is yet to write any of `host`.
  bool will_write(Bytes host);
  /// Whether a download needs retiring before its data is in place.
  bool has_staged_download();

  Status synchronize() { return wait_for(committed_.load(std::memory_order_acquire)); }
  Result<bool> is_done();

 private:
  void retire_finished() override;

  Operation& at(uint64_t index) { return operations_[index % kMostOperations]; }
  template <class Predicate>
  bool any_download(Predicate matches);
  void discard(Operation& operation);
  Status make_room();
  /// Waits for the operations before `end`, and retires them.
  Status wait_for(uint64_t end);
  void let_copies_run_out(uint64_t end);
  /// Of the last operation before `end`. Empty if that has been retired.
  Signal signal_before(uint64_t end);
  // These need the lock.
  Operation* reserve(size_t staging_bytes);
  void retire(uint64_t end);
  Status take_refusal();
  void clear(Operation& operation, std::byte* freed_block);

  Runtime& runtime_;
  const hsa_agent_t gpu_;
  QueuePool& queues_;
  StagingPool& staging_pool_;
  CopyFeeder feeder_{runtime_};

  SpinLock lock_;
  /// Counts of operations: retired_ <= committed_ <= begun_ <= committed_ + 1.
  uint64_t retired_ = 0;
  std::atomic<uint64_t> committed_ = 0;
  uint64_t begun_ = 0;
  std::atomic<uint32_t> downloads_ = 0;
  StagingRing staging_;
  /// Kept until the thread that last queued work has been told.
  std::optional<Error> refusal_;
  std::thread::id adder_;
  /// While there is a draft, only its thread touches this.
  QueuePool::Lease queue_;
  std::array<Operation, kMostOperations> operations_;
};

}  // namespace tenure::amdgpu
