#include "plugins/amdgpu/staging_pool.h"

#include "plugins/amdgpu/staging_ring.h"

namespace tenure::amdgpu {

StagingPool::StagingPool(const hsa::Library& hsa, const Agent& agent) : hsa_(hsa), agent_(agent) {
  idle_.reserve(kMostBlocks);
}

void StagingPool::add_borrower(Borrower& borrower) {
  const std::lock_guard lock(mutex_);
  borrowers_.insert(&borrower);
}

void StagingPool::remove_borrower(Borrower& borrower) {
  const std::lock_guard lock(mutex_);
  borrowers_.erase(&borrower);
}

std::byte* StagingPool::take() {
  const std::lock_guard lock(idle_lock_);
  if (idle_.empty())
    return nullptr;
  std::byte* block = idle_.back();
  idle_.pop_back();
  return block;
}

void StagingPool::give_back(std::byte* block) {
  const std::lock_guard lock(idle_lock_);
  idle_.push_back(block);
}

bool StagingPool::has_idle() {
  const std::lock_guard lock(idle_lock_);
  return !idle_.empty();
}

Result<bool> StagingPool::replenish() {
  const std::lock_guard lock(mutex_);
  if (has_idle())
    return true;
  if (blocks_.size() < kMostBlocks) {
    blocks_.push_back(TENURE_TRY(
        allocate(hsa_, agent_.host.kernarg_pool, StagingRing::kBlockBytes, {&agent_.handle, 1})));
    TENURE_TRACE(kMemory, "made staging block {} of at most {}", blocks_.size(), kMostBlocks);
    give_back(blocks_.back().get());
    return true;
  }
  for (Borrower* borrower : borrowers_)
    borrower->retire_finished();
  return has_idle();
}

}  // namespace tenure::amdgpu
