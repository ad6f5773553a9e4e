#pragma once

#include <atomic>
#include <string>

#include "dynamic_hsa/library.h"

namespace tenure::amdgpu {

/// The first fault or queue error. Thread-safe; the runtime raises it on a thread of its own.
///
/// It is final, and covers every GPU: the runtime reports only a process's first memory fault, and
/// one GPU's queued work may depend on another's.
class Alarm {
 public:
  explicit Alarm(const hsa::Library& hsa) : hsa_(hsa) {}
  Alarm(const Alarm&) = delete;
  Alarm& operator=(const Alarm&) = delete;

  /// The callback for hsa_queue_create, with the alarm as its data.
  static void on_queue_error(hsa_status_t status, hsa_queue_t* queue, void* alarm);

  void raise(std::string message);

  bool is_raised() const { return is_raised_.load(std::memory_order_acquire); }
  Status check() const {
    if (is_raised()) [[unlikely]]
      return fail("{}", message_);
    return {};
  }

 private:
  const hsa::Library& hsa_;
  std::atomic<bool> is_claimed_ = false;
  std::string message_;  ///< Written once, before is_raised_.
  std::atomic<bool> is_raised_ = false;
};

}  // namespace tenure::amdgpu
