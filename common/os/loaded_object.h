#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "common/base/host_range.h"

namespace tenure {

/// A program or shared library, as the dynamic loader sees it.
struct LoadedObject {
  static std::optional<LoadedObject> containing(const void* address);

  bool is_program() const { return path.empty(); }
  std::string name() const;

  std::string path;
  Range memory;
  /// Empty if it has none.
  std::string soname;
  /// The sonames of the libraries that it was linked with.
  std::vector<std::string> needed;
};

/// Whether the loader has left `address` read-only.
bool is_read_only(HostAddress address);

/// Whether the caller is within a constructor that the loader runs before the program starts.
bool called_during_start_up();

/// Whether exit() is among this thread's callers. A finaliser cannot otherwise tell exit from
/// dlclose, and a flag set by an exit handler depends on when that handler was registered. The
/// answer is no if a caller in between is dlclose, or has no unwind information.
bool called_from_exit();

/// Locks `mutex`, whose holder may be waiting for the dynamic loader's lock. A library's
/// constructor holds that one, so it gets `mutex` only if it is free, and must otherwise do
/// without.
std::unique_lock<std::mutex> lock_unless_loading(std::mutex& mutex);

}  // namespace tenure
