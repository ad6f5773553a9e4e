#pragma once

// What code from clang and flang hands to libomptarget, beyond the records of plugin_abi.h.

#include <tenure/plugin_abi.h>

#include <cstdint>

namespace tenure::runtime {

/// libomp's ident_t.
struct Ident {
  int32_t reserved[4];
  const char* source;  ///< ";FILE;FUNCTION;LINE;COLUMN;;"
};

inline const char* source_of(const Ident* ident) {
  return ident != nullptr ? ident->source : nullptr;
}

/// The device number of a construct without a device clause.
inline constexpr int64_t kDefaultDevice = -1;

/// The bits that say what to do with one list item.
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

/// One dimension of a strided update, outermost first. The last describes a single element.
struct Dimension {
  uint64_t offset;
  uint64_t count;
  uint64_t stride;  ///< In bytes.
};

/// Lists the parts of a `declare mapper` through __tgt_push_mapper_component.
using Mapper = void (*)(void* components, void* base, void* begin, int64_t size, int64_t type,
                        const char* name);

/// The list items of one construct.
struct Clauses {
  /// ";EXPRESSION;FILE;LINE;COLUMN;;", or null without debug information.
  const char* name(size_t index) const {
    return names != nullptr ? static_cast<const char*>(names[index]) : nullptr;
  }
  Mapper mapper(size_t index) const {
    return mappers != nullptr ? reinterpret_cast<Mapper>(mappers[index]) : nullptr;
  }
  MapType type(size_t index) const { return {static_cast<uint64_t>(types[index])}; }

  uint32_t count = 0;
  void** bases = nullptr;
  void** begins = nullptr;
  int64_t* sizes = nullptr;
  int64_t* types = nullptr;
  void** names = nullptr;
  void** mappers = nullptr;
};

/// The offload entry from clang 20 on, in place of tgt_entry.
struct [[gnu::packed]] WideEntry {
  static constexpr uint16_t kOpenMP = 1;

  uint64_t zero;
  uint16_t version;
  uint16_t language;
  uint32_t flags;
  void* address;
  const char* name;
  uint64_t size;
  uint64_t data;
  void* auxiliary;
};
static_assert(sizeof(WideEntry) == 56);

/// Flags of an offload entry, beside TGT_ENTRY_*.
enum : uint32_t {
  kEntryIndirect = 0x8,   ///< A function. The device's symbol holds its address there.
  kEntryRequires = 0x10,  ///< No symbol: the data are the flags of a `requires` directive.
  kEntryVirtualTable = 0x20,
};

}  // namespace tenure::runtime
