#pragma once

#include <atomic>

#include "common/os/process_wide.h"

namespace tenure {

/// A call that a thread is making into a plugin, from whichever of our libraries. They nest when a
/// kernel on the host calls back.
struct CallInProgress {
  class InKernel;

  /// This thread's.
  TENURE_PROCESS_WIDE
  [[gnu::tls_model("initial-exec")]] static constinit thread_local CallInProgress* innermost;

  const void* plugin;
  /// Where the plugin counts it.
  std::atomic<int>* count;
  CallInProgress* outer;
  /// The thread is in the program's own code, and so holds none of our locks.
  bool is_in_kernel = false;
};

class CallInProgress::InKernel {
 public:
  InKernel() { set(true); }
  InKernel(const InKernel&) = delete;
  ~InKernel() { set(false); }

 private:
  static void set(bool value) {
    if (innermost != nullptr)
      innermost->is_in_kernel = value;
  }
};

}  // namespace tenure
