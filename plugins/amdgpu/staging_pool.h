#pragma once

#include <mutex>
#include <unordered_set>
#include <vector>

#include "common/base/spin_lock.h"
#include "plugins/amdgpu/agent.h"
#include "plugins/amdgpu/allocation.h"

namespace tenure::amdgpu {

/// The blocks of pinned memory that one GPU's streams borrow for their StagingRing. They are made
/// on demand, up to a ceiling. Thread-safe.
class StagingPool {
 public:
  static constexpr size_t kMostBlocks = 128;

  class Borrower {
   public:
    /// Gives back the blocks of finished work, without waiting. Any thread may call it.
    virtual void retire_finished() = 0;

   protected:
    ~Borrower() = default;
  };

  StagingPool(const hsa::Library& hsa, const Agent& agent);

  void add_borrower(Borrower& borrower);
  void remove_borrower(Borrower& borrower);

  /// Null if no block is idle.
  std::byte* take();
  void give_back(std::byte* block);

  /// Tries to make a block idle: a new one, or at the ceiling one that a stream has done with but
  /// has not been asked about. Answers false if all are in use. The caller must hold no lock.
  Result<bool> replenish();

 private:
  bool has_idle();

  const hsa::Library& hsa_;
  const Agent& agent_;

  std::mutex mutex_;
  std::vector<Allocation> blocks_;
  std::unordered_set<Borrower*> borrowers_;

  SpinLock idle_lock_;
  std::vector<std::byte*> idle_;
};

}  // namespace tenure::amdgpu
