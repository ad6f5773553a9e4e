#pragma once

// Owners of what the operating system hands out.

#include <cstddef>
#include <span>
#include <string_view>

#include "common/basics/error.h"
#include "common/basics/owner.h"

namespace tenure {

using Bytes = std::span<const std::byte>;

template <class T>
Bytes bytes_of(const T& value) {
  return std::as_bytes(std::span(&value, 1));
}

template <class T>
std::span<std::byte> writable_bytes_of(T& value) {
  return std::as_writable_bytes(std::span(&value, 1));
}

inline std::string_view as_text(Bytes bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

/// "<call> failed: <errno's text>".
Failure fail_with_errno(std::string_view call);

struct CloseDescriptor {
  using Handle = int;
  static constexpr Resource kKind = Resource::kDescriptor;
  Status operator()(int fd) const;
};
using Descriptor = Owner<CloseDescriptor>;

/// A close-on-exec file in memory that holds `contents`, positioned at its start.
Result<Descriptor> create_memory_file(const char* name, Bytes contents);

struct Unmap {
  using Handle = std::span<std::byte>;
  static constexpr Resource kKind = Resource::kMapping;
  Status operator()(std::span<std::byte> pages) const;
};
using Mapping = Owner<Unmap>;

/// Zeroed, private, writable pages.
Result<Mapping> map_pages(size_t bytes);
/// Addresses that nothing else will take, and that fault until mprotect opens them.
Result<Mapping> reserve_pages(size_t bytes);
/// The whole of a regular file, read-only.
Result<Mapping> map_file(const char* path);

}  // namespace tenure
