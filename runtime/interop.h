#pragma once

#include <mutex>
#include <vector>

#include "runtime/table/data_environment.h"

namespace tenure::runtime {

/// What an omp_interop_t points to: a device's own handles, and perhaps a stream that is lent to
/// the program. Thread-safe.
class Interop {
 public:
  using Callback = void (*)(Interop* interop, void* data);

  /// The program must release() it.
  static Result<Interop*> create(DataEnvironment& environment, bool has_stream);
  /// For a `dispatch` construct: the object that `thread` always gets, and that the runtime keeps.
  static Result<Interop*> implicit(DataEnvironment& environment, bool has_stream, int32_t thread);
  /// Waits for all of a thread's implicit objects.
  static Status wait_for_implicit(int32_t thread);

  /// Waits for all that is on its stream, whoever put it there, and then runs the callbacks.
  Status wait();
  /// Waits, and ends this object unless it is implicit.
  Status release();
  void call_after_wait(Callback callback, void* data);

  const DataEnvironment& environment() const { return environment_; }
  const backend::Context::NativeHandles& handles() const { return handles_; }
  /// Null if it has none.
  void* stream_handle() const { return stream_handle_; }

 private:
  explicit Interop(DataEnvironment& environment) : environment_(environment) {}

  DataEnvironment& environment_;
  backend::Context::NativeHandles handles_{};
  Stream* stream_ = nullptr;
  void* stream_handle_ = nullptr;
  bool is_implicit_ = false;
  std::mutex mutex_;
  std::vector<std::pair<Callback, void*>> callbacks_;
};

}  // namespace tenure::runtime
