#pragma once

#include <atomic>
#include <deque>
#include <mutex>
#include <string>

#include "runtime/libraries/descriptor.h"
#include "runtime/table/data_environment.h"

namespace tenure::runtime {

/// One library's image for one device. Thread-safe.
///
/// It is loaded when one of its own kernels or variables is first needed, and no sooner. So only
/// threads that use a library ever wait for it.
///
/// Several images may have a copy of an inline or template variable, which is one to the program.
/// Its mapping leads to one copy, and the value moves to the image whose kernel is about to run.
class DeviceImage {
 public:
  /// The arguments must outlive it. `file` is the library's.
  DeviceImage(DataEnvironment& environment, const Contents& contents, const Contents::Image& image,
              const std::string& file);
  DeviceImage(const DeviceImage&) = delete;
  /// Drops the mappings of its variables, and unloads it.
  ~DeviceImage();

  void declare_variables();
  /// Comes before each launch.
  Status gather_shared_variables() {
    return shares_variables_.load(std::memory_order_relaxed) ? move_shared_variables() : Status();
  }
  /// Takes over the variables whose values `closing` holds.
  Status inherit_from(const DeviceImage& closing);

  Result<const openmp::Region*> region(const char* name);

 private:
  struct Variable final : DeclaredVariable {
    Variable(DeviceImage& image, const Contents::Variable& entry);
    Result<DeviceAddress> locate() override;
    bool may_have_changed() const override { return is_writable && image.program_ != nullptr; }
    void note_shared() override;
    const char* label() const override { return name.c_str(); }

    DeviceImage& image;
    const Contents::Variable& entry;
    const std::string name;
    std::atomic<bool> is_shared = false;
    /// Known only once it is shared.
    std::atomic<bool> is_writable = false;
  };

  /// During a visit.
  Result<openmp::Program*> load(Device& device);
  Status share_host_variables(openmp::Program& program) const;
  void announce(openmp::Program& program);
  events::LoadedImage as_event() const;
  Status move_shared_variables();

  DataEnvironment& environment_;
  const Contents& contents_;
  const Contents::Image& image_;
  const std::string& file_;
  std::deque<Variable> variables_;
  std::atomic<bool> shares_variables_ = false;
  std::mutex loading_;
  std::atomic<openmp::Program*> program_ = nullptr;
};

}  // namespace tenure::runtime
