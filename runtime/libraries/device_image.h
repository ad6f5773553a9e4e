#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <string>

#include "runtime/libraries/declared_variable.h"

namespace tenure::runtime {

/// One library's image for one device. Thread-safe.
///
/// It is loaded when one of its own kernels or variables is first needed, and no sooner. So only
/// threads that use a library ever wait for it.
class DeviceImage {
 public:
  /// Maps its variables. The arguments must outlive it. `file` is the library's.
  DeviceImage(DataEnvironment& environment, const Contents& contents, Bytes image,
              const std::string& file);
  DeviceImage(const DeviceImage&) = delete;
  /// Drops the mappings of its variables, and unloads it.
  ~DeviceImage();

  /// During a visit.
  Result<openmp::Program*> load(Device& device);
  Result<const openmp::Region*> region(const char* name);

  /// Whether another image defines one of its variables too. Then its kernels must take turns.
  bool shares_variables() const { return shares_variables_.load(std::memory_order_relaxed); }
  void note_sharing() { shares_variables_ = true; }
  /// `run` launches a kernel with `arguments`, and waits for it.
  Status take_turn(Device& device, std::span<uint64_t> arguments,
                   const std::function<Status()>& run);

 private:
  /// Calls `visit(variable, address)` for each that the loaded image has.
  template <class Visit>
  Status for_each_variable(openmp::Program& program, Visit visit) const;
  events::LoadedImage as_event() const;

  DataEnvironment& environment_;
  const Contents& contents_;
  const Bytes image_;
  const std::string& file_;
  std::vector<std::shared_ptr<DeclaredVariable>> variables_;
  std::atomic<bool> shares_variables_ = false;
  std::atomic<bool> are_variables_in_use_ = false;
  std::mutex loading_;
  std::atomic<openmp::Program*> program_ = nullptr;
};

}  // namespace tenure::runtime
