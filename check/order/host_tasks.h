#pragma once

// The order that an OpenMP program promises among its device constructs: by the tasks that they are
// in, and by those tasks' dependences, waits, barriers and locks. When a task happens to run plays
// no part in it.

#include <cstdint>
#include <memory>
#include <unordered_map>
#include <vector>

#include "check/events/past.h"

namespace tenure::check {

/// The caller lets one thread in at a time.
class HostTasks {
 public:
  struct Task;
  struct Region;
  using TaskPtr = std::shared_ptr<Task>;
  using RegionPtr = std::shared_ptr<Region>;

  enum class Dependence { kIn, kOut, kSet, kAllMemory };

  HostTasks();

  /// Threads that OpenMP did not start can order themselves in ways that we are not told of. So
  /// they all count as this one task.
  const TaskPtr& initial_task() const { return initial_; }

  /// A construct begins in the task. Nobody can learn of it before it has ended.
  std::shared_ptr<const Promise> begin_construct(Task& task, bool is_deferred = false);
  /// Whether what the task does now comes after that construct.
  static bool follows(const Task& task, const Promise& promise);
  static bool has_started(const Task& task);
  static bool has_ended(const Task& task);

  static RegionPtr fork(const Task& parent);
  static TaskPtr begin_implicit_task(const RegionPtr& region);
  static void join(Task& parent, const Region& region);
  static void arrive_at_barrier(Task& task);
  static void leave_barrier(Task& task);

  /// The parent of an undeferred task goes on only when that has ended.
  static TaskPtr create(const TaskPtr& parent, bool is_undeferred);
  static void depend(Task& task, Dependence dependence, uintptr_t address);
  /// Its dependences are fulfilled. It may be called again.
  static void start(Task& task);
  static void end(Task& task);
  /// The task is detached, and the other has fulfilled its event.
  static void fulfil(Task& task, const Task& other);
  static void wait_for_children(Task& task);
  static void begin_group(Task& task);
  static void end_group(Task& task);

  void lock(const TaskPtr& task, uint64_t key);
  /// It may come after the next holder's lock().
  void unlock(const Task& task, uint64_t key);
  /// The atomics that go with a flush are not seen, so each counts as ordering all flushes.
  void flush(Task& task);

 private:
  struct Lock {
    WorkSet released;
    TaskPtr holder;
  };

  const TaskPtr initial_;
  WorkChains chains_;
  std::unordered_map<uint64_t, Lock> locks_;
  WorkSet flushed_;
};

}  // namespace tenure::check
