#include "runtime/libomp.h"

#include <dlfcn.h>

#include <atomic>
#include <memory>
#include <vector>

#include "common/os/environment.h"
#include "common/ownership/dynamic_library.h"

namespace tenure::runtime::libomp {
namespace {

/// kmp_task_t, with our own data behind it.
struct Task {
  void* shared;
  int32_t (*routine)(int32_t thread, Task* task);
  int32_t part;
  void* reserved[2];
  std::function<void()>* work;
};

struct Entries {
  int (*default_device)();
  double (*wall_time)();
  int32_t (*thread_number)(const Ident*);
  void (*wait_for)(const Ident*, int32_t thread, int32_t count, Dependence*, int32_t, Dependence*);
  Task* (*allocate_task)(const Ident*, int32_t thread, int32_t flags, size_t task_bytes,
                         size_t shared_bytes, decltype(Task::routine), int64_t device);
  int32_t (*submit_task)(const Ident*, int32_t thread, Task*, int32_t count, Dependence*, int32_t,
                         Dependence*);
  Task* (*allocate_plain_task)(const Ident*, int32_t thread, int32_t flags, size_t task_bytes,
                               size_t shared_bytes, decltype(Task::routine));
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
  if (dladdr(dlsym(RTLD_DEFAULT, "__kmpc_omp_target_task_alloc"), &info) != 0)
    return DynamicLibrary::open(info.dli_fname, kKeepLoaded);
  if (Result<DynamicLibrary> debian = DynamicLibrary::open("libomp.so.5", kKeepLoaded))
    return debian;
  return DynamicLibrary::open("libomp.so", kKeepLoaded);
}

template <class Function>
bool bind(const DynamicLibrary& library, const char* name, Function*& entry) {
  entry = library.find<Function>(name);
  return entry != nullptr;
}

}  // namespace

void connect() {
  if (connected.load(std::memory_order_acquire) != nullptr)
    return;
  const Result<DynamicLibrary> library = find_library();
  Entries found{};
  if (library && bind(*library, "omp_get_default_device", found.default_device) &&
      bind(*library, "omp_get_wtime", found.wall_time) &&
      bind(*library, "__kmpc_global_thread_num", found.thread_number) &&
      bind(*library, "__kmpc_omp_wait_deps", found.wait_for) &&
      bind(*library, "__kmpc_omp_target_task_alloc", found.allocate_task) &&
      bind(*library, "__kmpc_omp_task_with_deps", found.submit_task) &&
      bind(*library, "__kmpc_omp_task_alloc", found.allocate_plain_task) &&
      bind(*library, "__kmpc_omp_task_begin_if0", found.begin_task_at_once) &&
      bind(*library, "__kmpc_omp_task_complete_if0", found.complete_task_at_once) &&
      bind(*library, "__kmpc_omp_taskyield", found.yield)) {
    bind(*library, "__kmpc_omp_get_target_async_handle_ptr", found.unfinished_work);
    bind(*library, "ompt_libomp_connect", found.connect_to_tool);
    bind(*library, "ompt_start_tool", found.start_tool);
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
    const std::unique_ptr<std::function<void()>> work(task->work);
    (*work)();
    return 0;
  };
  const int32_t thread = entries->thread_number(&kNowhere);
  Task* task = entries->allocate_task(&kNowhere, thread, 0, sizeof(Task), 0, run, kDefaultDevice);
  task->work = new std::function<void()>(std::move(work));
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

void** unfinished_work_of_task() {
  const Entries* entries = connected.load(std::memory_order_acquire);
  if (entries == nullptr || entries->unfinished_work == nullptr)
    return nullptr;
  // That team's threads are numbered from 1.
  const int32_t thread = entries->thread_number(&kNowhere);
  return thread >= 1 && thread <= helper_count() + 1 ? entries->unfinished_work(thread) : nullptr;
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

}  // namespace tenure::runtime::libomp
