#pragma once

#include <functional>
#include <new>
#include <string_view>
#include <thread>

namespace tenure::sim {

/// For where nobody can be told that the host's memory has run out. It says so, and ends the
/// process with a status of 1.
[[noreturn]] void end_for_lack_of_memory();

/// The frame of a thread, or of an exported function that has no way to fail.
template <class Body>
auto run_or_end(const Body& body) noexcept {
  try {
    return body();
  } catch (const std::bad_alloc&) {
    end_for_lack_of_memory();
  }
}

/// If the system refuses the thread, it says so, naming `purpose`, and throws std::system_error.
std::thread start_thread(std::string_view purpose, std::function<void()> body);

}  // namespace tenure::sim
