#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace tenure::cuda_fortran {

/// flang's CFI_cdesc_t. Its dimensions follow it in memory, so it is only used by reference.
struct ArrayDescriptor {
  struct Dimension {
    int64_t lower_bound;
    int64_t extent;
    int64_t byte_stride;
  };

  ArrayDescriptor(const ArrayDescriptor&) = delete;
  ArrayDescriptor& operator=(const ArrayDescriptor&) = delete;

  /// The descriptor at the start of `memory`, if one lies wholly within it. Otherwise null.
  static const ArrayDescriptor* recognise(std::span<const std::byte> memory);

  std::span<Dimension> dimensions() { return {reinterpret_cast<Dimension*>(this + 1), rank}; }
  std::span<const Dimension> dimensions() const {
    return {reinterpret_cast<const Dimension*>(this + 1), rank};
  }
  /// The descriptor itself, with its dimensions and any pointer to a derived type.
  std::span<const std::byte> bytes() const;

  bool is_allocatable() const { return attribute == 2; }
  size_t element_count() const;
  bool is_contiguous() const;
  bool has_shape_of(const ArrayDescriptor& other) const;
  /// From the lowest element to the end of the highest, with any gaps.
  std::span<std::byte> storage() const;
  /// The offset from `base` of the element at `index` in array element order.
  int64_t offset_of(size_t index) const;

  std::byte* base;
  size_t element_bytes;
  int32_t version;
  uint8_t rank;
  int8_t type;
  uint8_t attribute;
  uint8_t extra;
};
static_assert(sizeof(ArrayDescriptor) == 24);

}  // namespace tenure::cuda_fortran
