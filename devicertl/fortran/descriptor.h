#pragma once

// Fortran's descriptor of an array, in flang 22's layout.

#include "../base.h"

/// An entry of flang's runtime.
#define TENURE_FORTRAN(name) _FortranA##name

namespace tenure::fortran {

/// The values of CFI_type_t that matter here.
enum Type : i8 {
  kInteger1 = 7,
  kInteger8 = 10,
  kLogical2 = 13,
  kLogical8 = 15,
  kReal4 = 27,
  kReal8 = 28,
  kComplex4 = 34,
  kComplex8 = 35,
  kLogical1 = 39,
  kCharacter = 40,
};

/// Prints as flang's runtime does, and ends the kernel.
[[noreturn]] void crash(const char* reason, const char* file = nullptr, i32 line = 0);

/// Its dimensions follow it in memory, so it is only used by reference.
struct Descriptor {
  struct Dimension {
    i64 lower_bound;
    i64 extent;
    i64 byte_stride;
  };
  enum Attribute : u8 { kOther, kPointer, kAllocatable };

  u64 count() const {
    u64 count = 1;
    for (u32 d = 0; d < rank; ++d)
      count *= max<i64>(dimensions[d].extent, 0);
    return count;
  }

  /// In array element order. A scalar has the same element at every index.
  char* element(u64 index) const {
    char* address = base;
    for (u32 d = 0; d < rank; ++d) {
      address += static_cast<i64>(index % dimensions[d].extent) * dimensions[d].byte_stride;
      index /= dimensions[d].extent;
    }
    return address;
  }

  /// Gives it contiguous storage for its extents. Answers false if the heap is full.
  bool allocate() {
    u64 bytes = element_bytes;
    for (u32 d = 0; d < rank; ++d) {
      dimensions[d].byte_stride = bytes;
      bytes *= max<i64>(dimensions[d].extent, 0);
    }
    base = static_cast<char*>(malloc(max<u64>(bytes, 1)));
    return base != nullptr;
  }
  void allocate_or_crash(const char* file, i32 line) {
    if (!allocate())
      crash(kHeapIsFull, file, line);
  }
  void deallocate() {
    free(base);
    base = nullptr;
  }

  /// Makes it describe a result that has no storage yet.
  void describe_like(const Descriptor& other) {
    __builtin_memcpy(this, &other, sizeof(Descriptor));
    for (u32 d = 0; d < rank; ++d)
      dimensions[d] = other.dimensions[d];
    base = nullptr;
    attribute = kAllocatable;
    has_derived_type = false;
  }

  /// It looks for their descriptors in the first element. The description of the type would tell,
  /// but a descriptor that was mapped points to the host's.
  bool has_allocatable_components() const {
    if (!has_derived_type || base == nullptr || count() == 0 || element_bytes % 8 != 0)
      return false;
    for (u64 at = 0; at + sizeof(Descriptor) <= element_bytes; at += 8)
      if (const auto* const inner = reinterpret_cast<const Descriptor*>(base + at);
          inner->version == version && inner->attribute == kAllocatable)
        return true;
    return false;
  }

  char* base;
  u64 element_bytes;
  i32 version;
  u8 rank;
  Type type;
  Attribute attribute;
  bool has_derived_type : 1;
  Dimension dimensions[];
};

}  // namespace tenure::fortran
