#pragma once

#include <optional>

#include "check/gomp/libgomp.h"

namespace tenure::check::gomp {

/// The few requests that we make of libgomp ourselves, in OpenMP's terms or in OpenACC's. Each has
/// finished when it returns.
class Model {
 public:
  static Model openacc() { return Model(std::nullopt); }
  static Model openmp(int device) { return Model(device); }

  bool is_openacc() const { return !openmp_device_; }

  /// Zero if the bytes are not on a device.
  uint64_t device_address_of(HostAddress address) const;
  /// Maps the bytes, in an allocation that has nothing else.
  void hold(Range range) const;
  void send(Range range) const;
  /// Undoes hold().
  void let_go(Range range, bool copies_back) const;

 private:
  explicit Model(std::optional<int> openmp_device) : openmp_device_(openmp_device) {}

  std::optional<int> openmp_device_;
};

}  // namespace tenure::check::gomp
