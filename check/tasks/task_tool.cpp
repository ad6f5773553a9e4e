#include "check/tasks/task_tool.h"

#include <dlfcn.h>
#include <pthread.h>

#include <condition_variable>
#include <cstdlib>
#include <mutex>
#include <span>
#include <utility>

#include "check/order/host_tasks.h"
#include "check/report/findings.h"
#include "common/base/immortal.h"

namespace tenure::check::tasks {
namespace {

using ompt::Endpoint;
using ompt::TaskStatus;
using TaskPtr = HostTasks::TaskPtr;
/// Each owns what it points to, from the callback that begins it to the one that ends it.
using TaskData = ompt::Data<TaskPtr>;
using RegionData = ompt::Data<HostTasks::RegionPtr>;

/// A `taskwait depend` comes as a task. Such waits can nest, and libomp has one TaskData for them
/// all.
struct DependentWait {
  TaskPtr task;
  DependentWait* outer;
};

constinit std::mutex mutex;
/// It holds the mutex meanwhile. libomp starts anew in the child, and calls us, before we let go.
constinit thread_local bool is_forking = false;
using GetTaskInfo = int (*)(int, int*, TaskData**, void*, void*, int*);
constinit GetTaskInfo get_task_info = nullptr;
constinit thread_local DependentWait* innermost_wait = nullptr;

/// The task of a `nowait` construct, which its creator is letting run.
constinit thread_local bool expects_target_task = false;
thread_local std::weak_ptr<HostTasks::Task> target_task;
// These may wait for the thread that waits for such a task.
constinit int polling_kernels = 0;
constinit int detached_tasks = 0;

std::condition_variable& task_has_ended() { return immortal<std::condition_variable>(); }

HostTasks& model() {
  static Immortal<HostTasks> all;
  return *all;
}

const TaskPtr& task_of(const TaskData* data) {
  return data != nullptr && data->value != nullptr ? *data->value : model().initial_task();
}

const TaskPtr& current_task() {
  TaskData* data = nullptr;
  get_task_info(0, nullptr, &data, nullptr, nullptr, nullptr);
  return task_of(data);
}

void on_parallel_begin(TaskData* parent, const void*, RegionData* region, unsigned, int,
                       const void*) {
  region->value = new auto(HostTasks::fork(*task_of(parent)));
}

void on_parallel_end(RegionData* region, TaskData* parent, int, const void*) {
  if (region->value != nullptr)
    HostTasks::join(*task_of(parent), **region->value);
  delete std::exchange(region->value, nullptr);
}

void on_implicit_task(Endpoint endpoint, RegionData* region, TaskData* task, unsigned, unsigned,
                      int) {
  if (endpoint == Endpoint::kBegin) {
    const bool is_initial = region == nullptr || region->value == nullptr;
    task->value = is_initial ? nullptr : new auto(HostTasks::begin_implicit_task(*region->value));
  } else if (task->value != nullptr) {
    // A region of one thread ends with no barrier.
    HostTasks::arrive_at_barrier(**task->value);
    delete std::exchange(task->value, nullptr);
  }
}

void on_task_create(TaskData* parent, const void*, TaskData* task, int flags, int, const void*) {
  TaskPtr created =
      HostTasks::create(task_of(parent), (flags & (ompt::kIsUndeferred | ompt::kIsTaskwait)) != 0);
  if ((flags & ompt::kIsTaskwait) == 0) {
    if (std::exchange(expects_target_task, false))
      target_task = created;
    task->value = new auto(std::move(created));
    return;
  }
  innermost_wait = new DependentWait{std::move(created), innermost_wait};
  task->value = &innermost_wait->task;
}

void on_dependences(TaskData* task, const ompt::Dependence* dependences, int count) {
  using Type = ompt::Dependence::Type;
  using Kind = HostTasks::Dependence;
  for (const auto& [address, type] : std::span(dependences, count)) {
    // These are between a loop's iterations.
    if (type == Type::kSource || type == Type::kSink || task->value == nullptr)
      continue;
    HostTasks::depend(**task->value,
                      type == Type::kIn    ? Kind::kIn
                      : type == Type::kSet ? Kind::kSet
                      : type == Type::kOutAllMemory || type == Type::kInOutAllMemory
                          ? Kind::kAllMemory
                          : Kind::kOut,
                      address);
  }
}

void on_task_schedule(TaskData* prior, TaskStatus status, TaskData* next) {
  if (status == TaskStatus::kTaskwaitComplete && innermost_wait != nullptr) {
    HostTasks::end(*innermost_wait->task);
    delete std::exchange(innermost_wait, innermost_wait->outer);
    prior->value = nullptr;
    return;
  }
  if (status == TaskStatus::kEarlyFulfill || status == TaskStatus::kLateFulfill)
    HostTasks::fulfil(*task_of(prior), *current_task());
  detached_tasks += int{status == TaskStatus::kDetach} - int{status == TaskStatus::kLateFulfill};
  const bool has_ended = status == TaskStatus::kComplete || status == TaskStatus::kCancel ||
                         status == TaskStatus::kLateFulfill;
  if (has_ended && prior != nullptr && prior->value != nullptr) {
    HostTasks::end(**prior->value);
    delete std::exchange(prior->value, nullptr);
    task_has_ended().notify_all();
  }
  HostTasks::start(*task_of(next));
}

void on_sync_region(ompt::SyncRegion kind, Endpoint endpoint, RegionData*, TaskData* data,
                    const void*) {
  HostTasks::Task& task = *task_of(data);
  const bool begins = endpoint == Endpoint::kBegin;
  switch (kind) {
    case ompt::SyncRegion::kTaskwait: return begins ? void() : HostTasks::wait_for_children(task);
    case ompt::SyncRegion::kTaskgroup:
      return begins ? HostTasks::begin_group(task) : HostTasks::end_group(task);
    case ompt::SyncRegion::kReduction: return;
  }
  begins ? HostTasks::arrive_at_barrier(task) : HostTasks::leave_barrier(task);
}

void on_mutex_acquired(int, uint64_t key, const void*) { model().lock(current_task(), key); }
void on_mutex_released(int, uint64_t key, const void*) { model().unlock(*current_task(), key); }
void on_flush(void*, const void*) { model().flush(*current_task()); }

std::shared_ptr<const Promise> begin_construct(bool is_deferred) {
  return model().begin_construct(*current_task(), is_deferred);
}

/// `kFunction`, with the mutex held.
template <auto kFunction>
constexpr auto kLocked = []<class Result, class... Args>(Result (*)(Args...)) {
  return +[](Args... args) {
    const auto lock = is_forking ? std::unique_lock<std::mutex>() : std::unique_lock(mutex);
    return kFunction(args...);
  };
}(kFunction);

void begin_fork() {
  mutex.lock();
  is_forking = true;
}

void end_fork() {
  is_forking = false;
  mutex.unlock();
}

int initialize(ompt::Lookup lookup, int, void*) {
  using ompt::Event;
  const auto set_callback =
      reinterpret_cast<int (*)(Event, ompt::Function)>(lookup("ompt_set_callback"));
  const auto set = [&](Event event, auto* callback) {
    set_callback(event, reinterpret_cast<ompt::Function>(callback));
  };
  get_task_info = reinterpret_cast<GetTaskInfo>(lookup("ompt_get_task_info"));
  set(Event::kParallelBegin, kLocked<on_parallel_begin>);
  set(Event::kParallelEnd, kLocked<on_parallel_end>);
  set(Event::kImplicitTask, kLocked<on_implicit_task>);
  set(Event::kTaskCreate, kLocked<on_task_create>);
  set(Event::kDependences, kLocked<on_dependences>);
  set(Event::kTaskSchedule, kLocked<on_task_schedule>);
  set(Event::kSyncRegion, kLocked<on_sync_region>);
  set(Event::kMutexAcquired, kLocked<on_mutex_acquired>);
  set(Event::kMutexReleased, kLocked<on_mutex_released>);
  set(Event::kFlush, kLocked<on_flush>);
  pthread_atfork(begin_fork, end_fork, end_fork);
  make_promise = kLocked<begin_construct>;
  return 1;
}

std::optional<WorkSet>& past_without_tasks() { return immortal<std::optional<WorkSet>>(); }

}  // namespace

void note_host_past(const WorkSet& past) {
  const std::lock_guard lock(mutex);
  past_without_tasks() = past;
}

bool has_waited_for(const Promise& promise) {
  const std::lock_guard lock(mutex);
  if (const std::optional<WorkSet>& past = past_without_tasks())
    return past->contains(promise.construct);
  return make_promise == nullptr || HostTasks::follows(*current_task(), promise);
}

bool have_all_waited_for(const Promise& promise) {
  const std::lock_guard lock(mutex);
  if (const std::optional<WorkSet>& past = past_without_tasks())
    return past->contains(promise.construct);
  return HostTasks::follows(*model().initial_task(), promise);
}

void expect_target_task() { expects_target_task = true; }

void await_target_task(void (*run_other_tasks)(void*), void* argument) {
  expects_target_task = false;
  const TaskPtr task = std::exchange(target_task, {}).lock();
  std::unique_lock lock(mutex);
  while (task && !HostTasks::has_ended(*task)) {
    const bool has_started = HostTasks::has_started(*task);
    if (polling_kernels > 0 || (detached_tasks > 0 && !has_started))
      return findings::note_limit(
          "a `nowait` construct seemed to wait for the host, so what the host did meanwhile was "
          "not compared with it");
    // It may depend on a task that only this thread is free to run.
    if (task_has_ended().wait_for(lock, std::chrono::milliseconds(1)) == std::cv_status::timeout &&
        !HostTasks::has_started(*task)) {
      lock.unlock();
      run_other_tasks(argument);
      lock.lock();
    }
  }
}

void count_polling_kernels(int change) {
  const std::lock_guard lock(mutex);
  polling_kernels += change;
}

ompt::StartToolResult* start_tool(unsigned version, const char* runtime) {
  if (const auto next =
          reinterpret_cast<decltype(&start_tool)>(dlsym(RTLD_NEXT, "ompt_start_tool")))
    if (ompt::StartToolResult* const users = next(version, runtime))
      return users;
  // libomp tries these only if no tool has answered.
  if (const char* const libraries = std::getenv("OMP_TOOL_LIBRARIES");
      libraries != nullptr && *libraries != '\0')
    return nullptr;
  static constinit ompt::StartToolResult ours{initialize, [](void*) { make_promise = nullptr; }};
  return &ours;
}

}  // namespace tenure::check::tasks
