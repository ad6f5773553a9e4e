#pragma once

// Owners of what the operating system hands out.

#include <cstddef>
#include <span>
#include <string_view>

#include "common/base/bytes.h"
#include "common/base/error.h"
#include "common/ownership/owner.h"

namespace tenure {

/// "<call> failed: <errno's text>".
Failure fail_with_errno(std::string_view call);

struct CloseDescriptor {
  using Handle = int;
  static constexpr Resource kKind = Resource::kDescriptor;
  Status operator()(int fd) const;
};
using Descriptor = Owner<CloseDescriptor>;

/// Owns the descriptor that `call` has just returned, under a number above standard error's.
Result<Descriptor> own_descriptor(int fd, std::string_view call = "open");

/// A close-on-exec file in memory that holds `contents`, positioned at its start.
Result<Descriptor> create_memory_file(const char* name, Bytes contents);

struct Unmap {
  using Handle = std::span<std::byte>;
  static constexpr Resource kKind = Resource::kMapping;
  Status operator()(std::span<std::byte> pages) const;
};
using Pages = Owner<Unmap>;

/// Zeroed, private, writable pages.
Result<Pages> map_pages(size_t bytes);
/// Addresses that nothing else will take, and that fault until mprotect opens them.
Result<Pages> reserve_pages(size_t bytes);
/// The whole of a regular file, read-only.
Result<Pages> map_file(const char* path);

}  // namespace tenure
