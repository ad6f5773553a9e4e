#pragma once

#include <atomic>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "common/base/spin_lock.h"
#include "common/device/types.h"
#include "common/ownership/system.h"
#include "plugins/cuda/handles.h"

namespace tenure::cuda {

/// A stream's small copies, held back so that a region costs few driver calls and one wait.
///
/// They go to the driver together, with the next launch or wait, so the context is switched once
/// for all of them. Downloads arrive in a pinned buffer and are copied out after that wait: given
/// pageable memory, the driver would wait for the device at each one. Later work could read a
/// download's result, so it first waits for that to land. An upload's source is read at once, as
/// the driver reads pageable memory: libomptarget passes buffers that it is about to move.
///
/// One thread at a time adds work, and any may wait. The lock is never held during a wait.
class Backlog {
 public:
  static constexpr size_t kLargestCopy = size_t{16} << 10;

  Backlog(const PrimaryContext& context, CUstream stream) : context_(context), stream_(stream) {}

  /// Not while earlier work may still write the source.
  bool can_hold_upload(size_t bytes) const {
    return bytes <= kLargestCopy && staged_bytes_ == 0 && finished_work_ == queued_work_;
  }
  static bool can_hold_download(size_t bytes) { return bytes <= kLargestCopy; }

  Status upload(DeviceAddress to, Bytes from);
  Status download(std::span<std::byte> to, DeviceAddress from);

  /// Runs `work`, which queues something on the driver's stream, behind all that is held and with
  /// the context current.
  template <class Work>
  Status then(Work work) {
    if (staged_bytes_ != 0) [[unlikely]]
      TENURE_TRY(wait());
    return context_.run([&]() -> Status {
      if (const std::lock_guard lock(lock_); has_news())
        TENURE_TRY(conclude(issue_copies()));
      Status status = work();
      ++queued_work_;
      return status;
    });
  }

  /// As backend::Stream's synchronize and is_done.
  Status wait();
  Result<bool> poll() { return finish(Patience::kPoll); }

 private:
  static constexpr size_t kStagingBytes = 4 * kLargestCopy;

  enum class Patience { kWait, kPoll };

  struct Upload {
    DeviceAddress to;
    size_t bytes;
  };
  struct Download {
    std::span<std::byte> to;
    std::byte* through;
    DeviceAddress from;
  };

  Result<bool> finish(Patience patience);

  // These need the lock.
  bool has_news() const {
    return failure_ || (!is_issued_ && !(uploads_.empty() && downloads_.empty()));
  }
  Status issue();
  Status issue_copies() const;
  Status conclude(Status issued);
  void clear();

  const PrimaryContext& context_;
  CUstream stream_;
  OwnedHostMemory staging_;
  /// Calls of `then`: how many were made, and how many a wait has covered.
  std::atomic<uint64_t> queued_work_ = 0;
  std::atomic<uint64_t> finished_work_ = 0;

  SpinLock lock_;
  /// In stream order: every upload comes before every download.
  std::vector<Upload> uploads_;
  std::vector<Download> downloads_;
  /// What the uploads carry, end to end.
  std::vector<std::byte> upload_bytes_;
  /// Not zero while there are downloads. The adding thread may read it without the lock.
  std::atomic<size_t> staged_bytes_ = 0;
  /// The driver has the downloads, which have yet to land.
  bool is_issued_ = false;
  /// Counts the times that the lists were cleared.
  uint64_t generation_ = 0;
  /// Why copies were lost, kept until the thread that added them has been told.
  std::optional<Error> failure_;
  std::thread::id adder_;
};

}  // namespace tenure::cuda
