#pragma once

// The vocabulary that back ends, the device layer and its callers share.

#include <fmt/core.h>

#include <compare>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "common/base/host_range.h"

namespace tenure {

/// An address as a device sees it. Only a back end knows whether the host may follow it.
class DeviceAddress {
 public:
  constexpr DeviceAddress() = default;
  constexpr explicit DeviceAddress(uint64_t value) : value_(value) {}
  explicit DeviceAddress(const void* pointer) : value_(reinterpret_cast<uintptr_t>(pointer)) {}

  constexpr uint64_t value() const { return value_; }
  /// For C interfaces, and for memory that the host can reach.
  std::byte* pointer() const { return reinterpret_cast<std::byte*>(value_); }

  constexpr DeviceAddress operator+(uint64_t bytes) const { return DeviceAddress(value_ + bytes); }
  constexpr auto operator<=>(const DeviceAddress&) const = default;

 private:
  uint64_t value_ = 0;
};

struct DeviceRange {
  DeviceAddress start;
  size_t size = 0;

  constexpr bool contains(DeviceAddress address) const {
    return address.value() - start.value() < size;
  }
};

enum class MemoryKind {
  kDevice,
  kPinned,   ///< Host memory that the device can reach, at the same address.
  kManaged,  ///< Reachable from both, wherever the driver keeps it.
};
inline constexpr size_t kMemoryKinds = 3;

/// Who asks for memory. The program can hold on to a pointer that it asked for itself.
enum class Requester { kRuntime, kProgram };

/// Where an allocation is to start: `remainder` bytes past a multiple of `modulus`.
struct Placement {
  static constexpr size_t kLargestModulus = 4096;

  /// For a copy of the data at `begin`, which is a part of the object at `object`. Nothing tells
  /// how their types are aligned, so it keeps all that they may have.
  static Placement like(HostAddress object, HostAddress begin) {
    const size_t modulus =
        std::max(alignment_of(object, kLargestModulus), alignment_of(begin, kLargestModulus));
    return {static_cast<uint32_t>(modulus), static_cast<uint32_t>(begin & (modulus - 1))};
  }

  /// A power of two.
  uint32_t modulus = 1;
  uint32_t remainder = 0;
};

struct Dim3 {
  uint32_t x = 1;
  uint32_t y = 1;
  uint32_t z = 1;

  constexpr uint64_t volume() const { return uint64_t{x} * y * z; }
};

struct LaunchShape {
  Dim3 blocks;
  Dim3 threads;  ///< Of each block.
  uint32_t dynamic_shared_bytes = 0;
};

/// One kernel argument. The value is copied before the launch call returns.
struct Argument {
  /// For a caller that was given no sizes: take what the kernel declares.
  static constexpr size_t kDeclaredSize = 0;

  const std::byte* value;
  size_t size;

  template <class T>
  static Argument of(const T& value) {
    return {reinterpret_cast<const std::byte*>(&value), sizeof(T)};
  }
};

/// What is known of a device without opening it.
struct DeviceProperties {
  std::string name;
  /// "x86_64", "sm_80", or a target id such as "gfx90a:sramecc+:xnack-".
  std::string architecture;
  uint64_t memory_bytes = 0;
  uint32_t compute_units = 1;
  uint32_t warp_size = 1;
  uint32_t max_warps_per_compute_unit = 1;
  uint32_t max_threads_per_block = 1;
  /// In the x dimension.
  uint32_t max_blocks = 1;
  uint32_t shared_bytes_per_block = 0;
  /// A launch shape that fills the device, for callers that may choose.
  uint32_t preferred_blocks = 1;
  uint32_t preferred_threads = 1;
  /// Ticks per second of the clock that kernels read.
  uint64_t clock_frequency = 0;

  /// What every allocation is aligned to.
  uint32_t allocation_alignment = 256;

  /// Every operation is done when its call returns, so there is nothing to wait for or to order.
  bool is_synchronous = false;
  /// Each allocation lies against guard pages, so none may be rounded up or used twice, and one
  /// that the memory checker knows as freed holds only addresses.
  bool guards_allocations = false;
  /// Why kernels cannot follow pointers to ordinary host memory. Unset if they can.
  std::optional<std::string> why_no_host_access;
  /// Managed memory moves to whichever side touches it, and so can stand in for that.
  bool migrates_managed_memory = false;
  /// Maps should use host memory in place, with no allocation or copy, as on an APU with XNACK.
  bool maps_host_memory = false;

  /// Further facts for people, as label and value.
  std::vector<std::pair<std::string, std::string>> details;
};

}  // namespace tenure

template <>
struct fmt::formatter<tenure::DeviceAddress> {
  static constexpr auto parse(format_parse_context& context) { return context.begin(); }
  static auto format(tenure::DeviceAddress address, format_context& context) {
    return fmt::format_to(context.out(), "{:#x}", address.value());
  }
};
