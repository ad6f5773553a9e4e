#pragma once

#include <cstdint>

namespace tenure {

/// The compiler's bits that say what to do with one list item.
struct MapType {
  enum : uint64_t {
    kTo = 0x1,
    kFrom = 0x2,
    kAlways = 0x4,
    kDelete = 0x8,
    kPointerAndObject = 0x10,  ///< The base is the address of a pointer, to be attached.
    kKernelArgument = 0x20,
    kReturnAddress = 0x40,  ///< use_device_ptr and use_device_addr
    kPrivate = 0x80,
    kLiteral = 0x100,
    kImplicit = 0x200,
    kClose = 0x400,
    kPresent = 0x1000,
    kHold = 0x2000,
    kAttach = 0x4000,  ///< From clang 22: maps nothing. The base is a pointer of `size` bytes.
    kNullIfAbsent = 0x8000,
    kStrided = 0x1000'0000'0000,  ///< The item is an array of `size` Dimensions.
    kMemberOf = 0xffff'0000'0000'0000,
  };

  bool any(uint64_t mask) const { return (bits & mask) != 0; }
  bool all(uint64_t mask) const { return (bits & mask) == mask; }
  /// The index of the item that this one is a member of, or -1.
  int parent() const { return static_cast<int>(bits >> 48) - 1; }

  uint64_t bits = 0;
};

}  // namespace tenure
