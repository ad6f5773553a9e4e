#pragma once

// What code from clang and flang hands to libomptarget, beyond the records of plugin_abi.h.

#include <tenure/plugin_abi.h>

#include <cstdint>

#include "common/base/map_type.h"
#include "common/openmp/ident.h"

namespace tenure::runtime {

inline const char* source_of(const Ident* ident) {
  return ident != nullptr ? ident->source : nullptr;
}

/// omp_initial_device. In a device clause it cannot be told from kDefaultDevice.
inline constexpr int kInitialDevice = -1;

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

}  // namespace tenure::runtime
