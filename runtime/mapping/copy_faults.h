#pragma once

#include "runtime/mapping/execution.h"

namespace tenure::runtime {

/// While this lasts, a fault in the data that a construct names is put down to its copies.
class Copying {
 public:
  explicit Copying(const Execution& run)
      : outer_(std::exchange(own_, &run)), published_(all_.mine()) {
    published_.store(&run, std::memory_order_release);
  }
  Copying(const Copying&) = delete;
  ~Copying() {
    own_ = outer_;
    published_.store(nullptr, std::memory_order_relaxed);
  }

  /// The error for a fault at `address`, if it is such. Drivers copy on threads of their own, but
  /// others' constructs may end meanwhile, so only a fatal fault looks there.
  static std::optional<std::string> explain_fault(HostAddress address, bool is_fatal);

 private:
  [[gnu::tls_model("initial-exec")]] static inline constinit thread_local const Execution* own_ =
      nullptr;
  static inline constinit PerThread<std::atomic<const Execution*>> all_;

  const Execution* outer_;
  std::atomic<const Execution*>& published_;
};

}  // namespace tenure::runtime
