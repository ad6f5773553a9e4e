#include "plugins/cuda/backlog.h"

#include <cstring>

namespace tenure::cuda {

Status Backlog::upload(DeviceAddress to, Bytes from) {
  const std::lock_guard lock(lock_);
  adder_ = std::this_thread::get_id();
  uploads_.push_back({to, from.size()});
  upload_bytes_.insert(upload_bytes_.end(), from.begin(), from.end());
  return upload_bytes_.size() < kStagingBytes ? Status() : issue();
}

Status Backlog::download(std::span<std::byte> to, DeviceAddress from) {
  if (!staging_) [[unlikely]] {
    void* pointer = nullptr;
    TENURE_TRY(TENURE_CUDA_IN(context_, cuMemHostAlloc, &pointer, kStagingBytes, 0));
    staging_ = OwnedHostMemory(pointer, {&context_});
  }
  const size_t room = (to.size() + kCacheLine - 1) / kCacheLine * kCacheLine;

  std::unique_lock lock(lock_);
  if (is_issued_ || staged_bytes_ + room > kStagingBytes) [[unlikely]] {
    lock.unlock();
    TENURE_TRY(wait());
    lock.lock();
  }
  adder_ = std::this_thread::get_id();
  const size_t offset = staged_bytes_;
  downloads_.push_back({to, static_cast<std::byte*>(staging_.get()) + offset, from});
  staged_bytes_.store(offset + room, std::memory_order_release);
  return {};
}

Status Backlog::wait() {
  TENURE_TRY(finish(Patience::kWait));
  return {};
}

Result<bool> Backlog::finish(Patience patience) {
  std::unique_lock lock(lock_);
  Status status = issue();
  const bool has_downloads = is_issued_;
  const uint64_t generation = generation_;
  lock.unlock();
  const uint64_t covered_work = queued_work_;

  // These two take the context from the stream.
  const Library& library = context_.library();
  if (status && patience == Patience::kWait) {
    status = TENURE_CUDA(library, cuStreamSynchronize, stream_);
  } else if (status) {
    const CUresult result = library.cuStreamQuery(stream_);
    if (result == CUDA_ERROR_NOT_READY)
      return false;
    status = library.check(result, "cuStreamQuery");
  }
  // A kernel's fault stops all of the context's work, but other errors may leave some running.
  const bool has_run = status || (status.error().kind != Error::Kind::kDriverGone &&
                                  library.cuStreamSynchronize(stream_) == CUDA_SUCCESS);

  // A slower waiter may set this back, which only sends uploads straight to the driver for a while.
  if (has_run)
    finished_work_.store(covered_work, std::memory_order_release);
  if (has_downloads) {
    lock.lock();
    if (generation == generation_) {  // Otherwise another waiter was first.
      if (has_run)
        for (const Download& download : downloads_)
          std::memcpy(download.to.data(), download.through, download.to.size());
      clear();
    }
  }
  TENURE_TRY(std::move(status));
  return true;
}

Status Backlog::issue() {
  return has_news() ? conclude(context_.run([this] { return issue_copies(); })) : Status();
}

Status Backlog::issue_copies() const {
  if (failure_) [[unlikely]]
    return Failure(*failure_);
  const Library& library = context_.library();
  const std::byte* source = upload_bytes_.data();
  for (const auto& [to, bytes] : uploads_) {
    TENURE_TRY(TENURE_CUDA(library, cuMemcpyHtoDAsync, to.value(), source, bytes, stream_));
    source += bytes;
  }
  for (const auto& [to, through, from] : downloads_)
    TENURE_TRY(TENURE_CUDA(library, cuMemcpyDtoHAsync, through, from.value(), to.size(), stream_));
  return {};
}

Status Backlog::conclude(Status issued) {
  if (issued && !downloads_.empty())
    is_issued_ = true;
  else
    clear();
  if (!issued) [[unlikely]] {
    const bool is_adder = adder_ == std::this_thread::get_id();
    failure_ = is_adder ? std::nullopt : std::optional(issued.error());
  }
  return issued;
}

void Backlog::clear() {
  uploads_.clear();
  upload_bytes_.clear();
  downloads_.clear();
  staged_bytes_.store(0, std::memory_order_release);
  is_issued_ = false;
  ++generation_;
}

}  // namespace tenure::cuda
