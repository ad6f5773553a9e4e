#include "common/device/this_plugin.h"

#include <cxxabi.h>
#include <dlfcn.h>
#include <pthread.h>

#include "common/ownership/dynamic_library.h"
#include "common/plugin_set/other_plugins.h"

namespace tenure {
namespace {

/// The guard's one function (exit_guard.c).
using AtExit = void(void (*handler)());
constinit AtExit* guard_at_exit = nullptr;
constinit bool closes_last = false;

Result<std::unique_ptr<backend::Driver>> open_guarded_driver() {
  if (backend::kDescription.has_vendor_library) {
    // Loaded just before the vendor's library, so finalised just before it.
    const auto guard = TENURE_TRY(DynamicLibrary::open(
        fmt::format("{}libtenure_guard_{}.so", own_folder(), backend::kDescription.name),
        RTLD_NODELETE));
    guard_at_exit = guard.find<AtExit>("tenure_guard_at_exit");
  }
  return backend::kDescription.open_driver();
}

Result<std::unique_ptr<backend::Driver>> open_driver() {
  Result<std::unique_ptr<backend::Driver>> driver = open_guarded_driver();
  if (!driver)
    note_absent_plugin(name_of(backend::kDescription.target), driver.error().message);
  return driver;
}

void arrange_close() {
  if (guard_at_exit != nullptr) {
    guard_at_exit([] { this_plugin.close(); });
  } else {
    closes_last = true;
    // After the program's own handlers, which may join its threads, and before the finalisers of
    // what they use. It belongs to no library, or our finaliser would run it too soon.
    abi::__cxa_atexit([](void*) { this_plugin.hold_other_threads(); }, nullptr, nullptr);
  }
  pthread_atfork([] { this_plugin.before_fork(); }, [] { this_plugin.after_fork_in_parent(); },
                 [] { this_plugin.after_fork_in_child(); });
}

/// With no driver to get ahead of, we close as late as possible: a handler that is registered
/// while finalisers run, and belongs to no library, runs after all of them.
[[gnu::destructor]] void close_after_finalisers() {
  if (closes_last)
    abi::__cxa_atexit([](void*) { this_plugin.close(); }, nullptr, nullptr);
}

}  // namespace

constinit Plugin this_plugin(backend::kDescription);

void start_this_plugin() { this_plugin.start(open_driver, arrange_close); }

}  // namespace tenure
