#pragma once

#include <optional>
#include <string>

#include "runtime/addresses.h"

namespace tenure::runtime {

/// A program or shared library, as the dynamic loader sees it.
struct LoadedObject {
  static std::optional<LoadedObject> containing(const void* address);

  bool is_program() const { return path.empty(); }
  std::string name() const;

  std::string path;
  Range memory;
  /// The major version of the libomptarget that it was linked with, which is its compiler's.
  std::optional<int> llvm_version;
  /// It came with the program, and so can never be closed.
  bool is_permanent = false;
};

/// Whether the caller is within a constructor that the loader runs before the program starts.
bool called_during_start_up();

}  // namespace tenure::runtime
