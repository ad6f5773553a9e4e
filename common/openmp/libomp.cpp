#include "common/openmp/libomp.h"

#include <dlfcn.h>

#include <atomic>
#include <memory>
#include <vector>

#include "common/os/environment.h"
#include "common/ownership/dynamic_library.h"

namespace tenure::libomp {
namespace {

struct TaskWithWork : Task {
  std::function<void()>* work;
};

struct Entries {
  int (*default_device)();
  double (*wall_time)();
  int (*in_parallel)();
  int (*number_in_team)();
  int32_t (*thread_number)(const Ident*);
  void (*wait_for)(const Ident*, int32_t thread, int32_t count, Dependence*, int32_t, Dependence*);
  decltype(Hidden::allocate_task) allocate_task;
  decltype(Hidden::submit_task) submit_task;
  Task* (*allocate_plain_task)(const Ident*, int32_t thread, int32_t flags, size_t task_bytes,
                               size_t shared_bytes, Task::Routine);
  void (*begin_task_at_once)(const Ident*, int32_t thread, Task*);
  void (*complete_task_at_once)(const Ident*, int32_t thread, Task*);
  int32_t (*yield)(const Ident*, int32_t thread, int32_t);

  // These are null in older versions.
  void** (*unfinished_work)(int32_t thread);
  void (*connect_to_tool)(void* result);
  /// Its own, which only looks for another.
  void* start_tool;
};

constinit std::atomic<const Entries*> connected = nullptr;
constexpr Ident kNowhere{.source = ";unknown;unknown;0;0;;"};

/// GCC's libgomp has the omp_* names too, so libomp is recognised by one of its own. Under Python
/// it is outside the global scope, and is found by name.
Result<DynamicLibrary> find_library() {
  constexpr int kKeepLoaded = RTLD_NOLOAD | RTLD_NODELETE;
  Dl_info info{};
  if (dladdr(dlsym(RTLD_DEFAULT, "__kmpc_omp_task_alloc"), &info) != 0)
    return DynamicLibrary::open(info.dli_fname, kKeepLoaded);
  if (Result<DynamicLibrary> debian = DynamicLibrary::open("libomp.so.5", kKeepLoaded))
    return debian;
  return DynamicLibrary::open("libomp.so", kKeepLoaded);
}

template <class Function>
bool bind(void* scope, const char* name, Function*& entry) {
  entry = reinterpret_cast<Function*>(dlsym(scope, name));
  return entry != nullptr;
}

Hidden find_hidden(void* scope) {
  Hidden hidden{};
  bind(scope, "__kmpc_omp_target_task_alloc", hidden.allocate_task);
  bind(scope, "__kmpc_omp_task_with_deps", hidden.submit_task);
  bind(scope, "__kmpc_omp_taskwait", hidden.wait_for_children);
  return hidden;
}

/// Among the libraries that the one at `place` needs, where ours may come first.
Hidden find_hidden_near(const Ident* place) {
  const auto open = [](const void* address) {
    Dl_info info{};
    return dladdr(address, &info) != 0 ? DynamicLibrary::open(info.dli_fname, RTLD_NOLOAD)
                                       : fail("it is in no library");
  };
  const Result<DynamicLibrary> library = open(place).and_then(
      [&](const DynamicLibrary& caller) { return open(caller.find<void>("__kmpc_omp_task")); });
  return library ? find_hidden(library->handle()) : find_hidden(find_library().value().handle());
}

}  // namespace

Hidden hidden_from(const Ident* place) {
  static const Hidden global = find_hidden(RTLD_NEXT);
  static constinit thread_local std::pair<const Ident*, Hidden> latest{};
  if (global.wait_for_children == nullptr &&
      (latest.first != place || latest.second.wait_for_children == nullptr))
    latest = {place, find_hidden_near(place)};
  Hidden hidden = global.wait_for_children != nullptr ? global : latest.second;
  const Entries* entries = connected.load(std::memory_order_acquire);
  hidden.is_connected = entries != nullptr && entries->allocate_task == hidden.allocate_task;
  return hidden;
}

void connect() {
  if (connected.load(std::memory_order_acquire) != nullptr)
    return;
  const Result<DynamicLibrary> library = find_library();
  if (!library)
    return;
  void* const scope = library->handle();
  Entries found{};
  if (bind(scope, "omp_get_default_device", found.default_device) &&
      bind(scope, "omp_get_wtime", found.wall_time) &&
      bind(scope, "omp_in_parallel", found.in_parallel) &&
      bind(scope, "omp_get_thread_num", found.number_in_team) &&
      bind(scope, "__kmpc_global_thread_num", found.thread_number) &&
      bind(scope, "__kmpc_omp_wait_deps", found.wait_for) &&
      bind(scope, "__kmpc_omp_target_task_alloc", found.allocate_task) &&
      bind(scope, "__kmpc_omp_task_with_deps", found.submit_task) &&
      bind(scope, "__kmpc_omp_task_alloc", found.allocate_plain_task) &&
      bind(scope, "__kmpc_omp_task_begin_if0", found.begin_task_at_once) &&
      bind(scope, "__kmpc_omp_task_complete_if0", found.complete_task_at_once) &&
      bind(scope, "__kmpc_omp_taskyield", found.yield)) {
    bind(scope, "__kmpc_omp_get_target_async_handle_ptr", found.unfinished_work);
    bind(scope, "ompt_libomp_connect", found.connect_to_tool);
    bind(scope, "ompt_start_tool", found.start_tool);
    static const Entries entries = found;
    connected.store(&entries, std::memory_order_release);
  }
}

int default_device() {
  if (const Entries* entries = connected.load(std::memory_order_acquire)) [[likely]]
    return entries->default_device();
  static const int initial = env::integer("OMP_DEFAULT_DEVICE", -1, INT32_MAX).value_or(0);
  return initial;
}

void wait_for(const Ident* ident, int32_t thread, std::span<Dependence> dependences) {
  const Entries* entries = connected.load(std::memory_order_acquire);
  if (entries != nullptr && !dependences.empty())
    entries->wait_for(ident, thread, dependences.size(), dependences.data(), 0, nullptr);
}

void defer(std::function<void()> work, std::span<Dependence* const> dependences) {
  connect();
  const Entries* entries = connected.load(std::memory_order_acquire);
  if (entries == nullptr) {
    work();
    return;
  }
  std::vector<Dependence> list;
  for (const Dependence* dependence : dependences)
    list.push_back(*dependence);

  const auto run = [](int32_t, Task* task) {
    const std::unique_ptr<std::function<void()>> work(static_cast<TaskWithWork*>(task)->work);
    (*work)();
    return 0;
  };
  const int32_t thread = entries->thread_number(&kNowhere);
  Task* task =
      entries->allocate_task(&kNowhere, thread, 0, sizeof(TaskWithWork), 0, run, kDefaultDevice);
  static_cast<TaskWithWork*>(task)->work = new std::function<void()>(std::move(work));
  entries->submit_task(&kNowhere, thread, task, list.size(), list.data(), 0, nullptr);
}

int helper_count() {
  // The first of the team only keeps the others.
  static const int count =
      env::flag("LIBOMP_USE_HIDDEN_HELPER_TASK").value_or(true)
          ? env::integer("LIBOMP_NUM_HIDDEN_HELPER_THREADS", 0, 16).value_or(8) - 1
          : 0;
  return count;
}

bool is_helper() {
  const Entries* entries = connected.load(std::memory_order_acquire);
  // The second question would make a thread known to libomp that is not.
  if (entries == nullptr || entries->number_in_team() == 0)
    return false;
  // That team's threads are numbered from 1.
  const int32_t thread = entries->thread_number(&kNowhere);
  return thread >= 1 && thread <= helper_count() + 1;
}

bool is_in_parallel() { return connected.load(std::memory_order_acquire)->in_parallel() != 0; }

TaskId present_task(int32_t thread) {
  const Entries& entries = *connected.load(std::memory_order_acquire);
  return entries.unfinished_work != nullptr ? entries.unfinished_work(thread) : nullptr;
}

void** unfinished_work_of_task() {
  const Entries* entries = connected.load(std::memory_order_acquire);
  return is_helper() && entries->unfinished_work != nullptr
             ? entries->unfinished_work(entries->thread_number(&kNowhere))
             : nullptr;
}

void run_another_task() {
  // A task that was made outside any parallel region cannot yield, but its child here can.
  constexpr int32_t kTied = 1;
  const Entries& entries = *connected.load(std::memory_order_acquire);
  const int32_t thread = entries.thread_number(&kNowhere);
  Task* child = entries.allocate_plain_task(&kNowhere, thread, kTied, sizeof(Task), 0, nullptr);
  entries.begin_task_at_once(&kNowhere, thread, child);
  entries.yield(&kNowhere, thread, 0);
  entries.complete_task_at_once(&kNowhere, thread, child);
}

double wall_time() { return connected.load(std::memory_order_acquire)->wall_time(); }

void connect_to_tool(void* result) {
  const Entries* entries = connected.load(std::memory_order_acquire);
  if (entries != nullptr && entries->connect_to_tool != nullptr)
    entries->connect_to_tool(result);
}

bool may_have_tool() {
  const Entries* entries = connected.load(std::memory_order_acquire);
  const void* first = dlsym(RTLD_DEFAULT, "ompt_start_tool");
  return entries != nullptr &&
         (env::text("OMP_TOOL_LIBRARIES") || (first != nullptr && first != entries->start_tool));
}

}  // namespace tenure::libomp
