#include "frontends/cuda_fortran/array_descriptor.h"

#include <algorithm>

namespace tenure::cuda_fortran {
namespace {

constexpr int32_t kVersion = 20240719;
constexpr uint8_t kMostDimensions = 15;
constexpr uint8_t kHasAddendum = 1;
constexpr size_t kAddendumBytes = 16;

}  // namespace

const ArrayDescriptor* ArrayDescriptor::recognise(std::span<const std::byte> memory) {
  if (memory.size() < sizeof(ArrayDescriptor) ||
      reinterpret_cast<uintptr_t>(memory.data()) % alignof(ArrayDescriptor) != 0)
    return nullptr;
  const auto* found = reinterpret_cast<const ArrayDescriptor*>(memory.data());
  const bool is_one = found->version == kVersion && found->rank <= kMostDimensions &&
                      found->bytes().size() <= memory.size();
  return is_one ? found : nullptr;
}

std::span<const std::byte> ArrayDescriptor::bytes() const {
  const size_t addendum = (extra & kHasAddendum) != 0 ? kAddendumBytes : 0;
  return {reinterpret_cast<const std::byte*>(this),
          sizeof(ArrayDescriptor) + dimensions().size_bytes() + addendum};
}

size_t ArrayDescriptor::element_count() const {
  size_t count = 1;
  for (const Dimension& dimension : dimensions())
    count *= std::max<int64_t>(dimension.extent, 0);
  return count;
}

bool ArrayDescriptor::is_contiguous() const {
  auto expected = static_cast<int64_t>(element_bytes);
  for (const Dimension& dimension : dimensions()) {
    if (dimension.extent != 1 && dimension.byte_stride != expected)
      return false;
    expected *= dimension.extent;
  }
  return true;
}

bool ArrayDescriptor::has_shape_of(const ArrayDescriptor& other) const {
  return std::ranges::equal(dimensions(), other.dimensions(), {}, &Dimension::extent,
                            &Dimension::extent);
}

std::span<std::byte> ArrayDescriptor::storage() const {
  if (element_count() == 0)
    return {};
  std::byte* lowest = base;
  std::byte* highest = base;
  for (const auto& [lower_bound, extent, byte_stride] : dimensions())
    (byte_stride < 0 ? lowest : highest) += (extent - 1) * byte_stride;
  return {lowest, highest + element_bytes};
}

int64_t ArrayDescriptor::offset_of(size_t index) const {
  int64_t offset = 0;
  for (const Dimension& dimension : dimensions()) {
    offset += static_cast<int64_t>(index % dimension.extent) * dimension.byte_stride;
    index /= dimension.extent;
  }
  return offset;
}

}  // namespace tenure::cuda_fortran
