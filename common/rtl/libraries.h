#pragma once

#include <tenure/plugin_abi.h>

#include <map>
#include <mutex>
#include <vector>

#include "common/openmp/program.h"
#include "common/rtl/caller.h"

namespace tenure::rtl {

using openmp::Program;
using openmp::Region;

inline Bytes bytes_in(const tgt_image& image) {
  return {static_cast<const std::byte*>(image.begin), static_cast<const std::byte*>(image.end)};
}

inline Program::Source source_of(const tgt_image& image) {
  return {bytes_in(image),
          {image.entries_begin, image.entries_end},
          stock_version(),
          requires_unified_shared_memory()};
}

/// What a kernel's entry in a table stands for. It can be told from the value alone, since
/// libomptarget launches destructors after the plugin has closed.
class KernelHandle {
 public:
  explicit KernelHandle(const void* value) : value_(reinterpret_cast<uintptr_t>(value)) {}
  static KernelHandle of(const Region& region) { return KernelHandle(&region); }
  /// A Program constructs and finishes itself as a whole, so these stand for all its constructors
  /// and all its destructors.
  static KernelHandle constructor() { return KernelHandle(kConstructor); }
  static KernelHandle destructor_of(Program& program) {
    return KernelHandle(KernelHandle(&program).value_ | kDestructor);
  }

  void* value() const { return reinterpret_cast<void*>(value_); }
  /// At most one of these is not null.
  const Region* region() const { return as<const Region>(0); }
  Program* program_to_finish() const { return as<Program>(kDestructor); }

 private:
  static constexpr uintptr_t kConstructor = 1;
  static constexpr uintptr_t kDestructor = 2;
  static constexpr uintptr_t kTags = kConstructor | kDestructor;

  explicit KernelHandle(uintptr_t value) : value_(value) {}
  template <class T>
  T* as(uintptr_t tag) const {
    return (value_ & kTags) == tag ? reinterpret_cast<T*>(value_ & ~kTags) : nullptr;
  }

  uintptr_t value_;
};

/// The images that libomptarget 14 to 17 has had us load, and the tables that it reads, which must
/// outlast the plugin's devices. Thread-safe.
class Libraries {
 public:
  /// `record` is what libomptarget named; `chosen` is what to load for it.
  Result<const tgt_table*> load(DeviceInfo& info, int ordinal, const tgt_image& record,
                                const tgt_image& chosen);
  /// Unloads the images of a library that is being closed. The plugin must be open.
  void unload(const tgt_descriptor& descriptor);

 private:
  struct Loaded {
    Program* program;
    std::vector<tgt_entry> entries;
    tgt_table table;
  };

  std::mutex mutex_;
  /// By the image's first byte, which lies within the range that its descriptor gives.
  std::multimap<const void*, Loaded> loaded_;
};

}  // namespace tenure::rtl
