#pragma once

#include <span>

#include "runtime/data_environment.h"

namespace tenure::runtime {

/// Where the pointers of an omp_target_* routine point: into a device, or the host.
class Place {
 public:
  /// Starts the device.
  static Result<Place> of(int device_number);

  bool is_host() const { return environment_ == nullptr; }
  /// Only for a device.
  DataEnvironment& environment() const { return *environment_; }
  Device& device() const { return environment_->device(); }

 private:
  explicit Place(DataEnvironment* environment) : environment_(environment) {}

  DataEnvironment* environment_;
};

/// A block within an array of several dimensions, outermost first, counted in elements.
struct Block {
  Place place;
  uintptr_t array;
  std::span<const size_t> offsets;
  std::span<const size_t> dimensions;
};

/// Each returns when the bytes have arrived.
Status copy_bytes(Place to_place, void* to, Place from_place, const void* from, size_t bytes);
Status copy_block(Block to, Block from, std::span<const size_t> volume, size_t element_bytes);
Status fill_bytes(Place place, void* to, int value, size_t bytes);

}  // namespace tenure::runtime
