#pragma once

#include <functional>
#include <string_view>
#include <thread>

namespace tenure::sim {

/// If the system refuses the thread, it says so, naming `purpose`, and throws std::system_error.
std::thread start_thread(std::string_view purpose, std::function<void()> body);

}  // namespace tenure::sim
