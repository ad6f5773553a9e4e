#include "check/order/host_tasks.h"

#include <array>
#include <utility>

namespace tenure::check {
namespace {

/// What the tasks that have ended so far had seen. One that waits for them starts only after they
/// have, and no task that waits for it can have ended by then, so a sum is all that it needs.
using Sum = std::shared_ptr<WorkSet>;
Sum make_sum() { return std::make_shared<WorkSet>(); }

/// Of the children of one task that depend on one address, by Dependence.
struct Dependences {
  std::array<Sum, 3> sums = {make_sum(), make_sum(), make_sum()};
};

}  // namespace

struct HostTasks::Region {
  WorkSet at_fork;
  /// Barriers take these in turn, since a thread may reach the next before another has left the
  /// last.
  std::array<WorkSet, 2> barriers;
};

struct HostTasks::Task {
  WorkSet past;
  RegionPtr region;
  /// The region's barrier that it comes before.
  size_t barrier = 0;
  /// Null unless the parent waits for it.
  TaskPtr suspended_parent;
  bool has_started = false;
  bool has_ended = false;

  /// It starts after the first of these, and adds to the second when it ends.
  std::vector<Sum> awaited;
  std::vector<Sum> informed;

  // Of its children.
  Sum children = make_sum();
  std::vector<Sum> groups;  ///< Innermost last.
  std::shared_ptr<std::unordered_map<uintptr_t, Dependences>> dependences;
  std::shared_ptr<std::unordered_map<uintptr_t, Dependences>> dependences_of_siblings;
};

HostTasks::HostTasks() : initial_(begin_implicit_task(std::make_shared<Region>())) {}

std::shared_ptr<const Promise> HostTasks::begin_construct(Task& task, bool is_deferred) {
  const auto promise =
      std::make_shared<Promise>(chains_.add_after(task.past), task.past, is_deferred);
  task.past.add(promise->construct);
  return promise;
}

bool HostTasks::follows(const Task& task, const Promise& promise) {
  return task.past.contains(promise.construct);
}

bool HostTasks::has_started(const Task& task) { return task.has_started; }
bool HostTasks::has_ended(const Task& task) { return task.has_ended; }

HostTasks::RegionPtr HostTasks::fork(const Task& parent) {
  return std::make_shared<Region>(parent.past);
}

HostTasks::TaskPtr HostTasks::begin_implicit_task(const RegionPtr& region) {
  return std::make_shared<Task>(region->at_fork, region);
}

void HostTasks::join(Task& parent, const Region& region) {
  for (const WorkSet& barrier : region.barriers)
    parent.past.join(barrier);
}

void HostTasks::arrive_at_barrier(Task& task) {
  task.region->barriers[task.barrier].join(task.past);
}

void HostTasks::leave_barrier(Task& task) {
  task.past.join(task.region->barriers[task.barrier]);
  task.barrier ^= 1;
}

HostTasks::TaskPtr HostTasks::create(const TaskPtr& parent, bool is_undeferred) {
  const auto task = std::make_shared<Task>(parent->past, parent->region, parent->barrier,
                                           is_undeferred ? parent : nullptr);
  task->informed.push_back(parent->children);
  if (!parent->groups.empty()) {
    task->groups.push_back(parent->groups.back());
    task->informed.push_back(parent->groups.back());
  }
  if (!parent->dependences)
    parent->dependences = std::make_shared<std::unordered_map<uintptr_t, Dependences>>();
  task->dependences_of_siblings = parent->dependences;
  return task;
}

void HostTasks::depend(Task& task, Dependence dependence, uintptr_t address) {
  const auto add = [&](Dependence kind, uintptr_t at) {
    const std::array<Sum, 3>& sums = (*task.dependences_of_siblings)[at].sums;
    // Readers do not wait for one another, nor do the members of a set.
    for (size_t other = 0; other < sums.size(); ++other)
      if (kind == Dependence::kOut || other != static_cast<size_t>(kind))
        task.awaited.push_back(sums[other]);
    task.informed.push_back(sums[static_cast<size_t>(kind)]);
  };
  // All of memory is an address that every other dependence reads.
  constexpr uintptr_t kAllMemory = 0;
  add(dependence == Dependence::kAllMemory ? Dependence::kOut : Dependence::kIn, kAllMemory);
  if (dependence != Dependence::kAllMemory)
    add(dependence, address);
}

void HostTasks::start(Task& task) {
  task.has_started = true;
  for (const Sum& sum : std::exchange(task.awaited, {}))
    task.past.join(*sum);
}

void HostTasks::end(Task& task) {
  start(task);
  task.has_ended = true;
  for (const Sum& sum : std::exchange(task.informed, {}))
    sum->join(task.past);
  arrive_at_barrier(task);
  if (const TaskPtr parent = std::exchange(task.suspended_parent, nullptr))
    parent->past.join(task.past);
}

void HostTasks::fulfil(Task& task, const Task& other) { task.past.join(other.past); }

void HostTasks::wait_for_children(Task& task) { task.past.join(*task.children); }

void HostTasks::begin_group(Task& task) { task.groups.push_back(make_sum()); }

void HostTasks::end_group(Task& task) {
  task.past.join(*task.groups.back());
  task.groups.pop_back();
}

void HostTasks::lock(const TaskPtr& task, uint64_t key) {
  Lock& lock = locks_[key];
  if (lock.holder)
    lock.released.join(lock.holder->past);
  lock.holder = task;
  task->past.join(lock.released);
}

void HostTasks::unlock(const Task& task, uint64_t key) {
  if (Lock& lock = locks_[key]; lock.holder.get() == &task) {
    lock.released.join(task.past);
    lock.holder = nullptr;
  }
}

void HostTasks::flush(Task& task) {
  flushed_.join(task.past);
  task.past.join(flushed_);
}

}  // namespace tenure::check
