#pragma once

#include <cstdint>

namespace tenure {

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
  kEntryRequires = 0x10,      ///< No symbol: the data are the flags of a `requires` directive.
  kEntryVirtualTable = 0x20,  ///< From clang 23. The device's symbol holds the address of its own.
};

}  // namespace tenure
