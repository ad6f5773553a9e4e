#include "check/order/host_tasks.h"

#include <gtest/gtest.h>

namespace tenure::check {
namespace {

using Dependence = HostTasks::Dependence;
using PromisePtr = std::shared_ptr<const Promise>;

bool follows(const PromisePtr& later, const PromisePtr& earlier) {
  return later->after.contains(earlier->construct);
}

class Tasks : public testing::Test {
 protected:
  /// A `nowait` construct, which has ended by the time that this returns.
  PromisePtr nowait(const HostTasks::TaskPtr& parent,
                    std::initializer_list<std::pair<Dependence, uintptr_t>> dependences = {}) {
    const HostTasks::TaskPtr task = HostTasks::create(parent, false);
    for (const auto& [kind, address] : dependences)
      HostTasks::depend(*task, kind, address);
    HostTasks::start(*task);
    PromisePtr promise = tasks.begin_construct(*task);
    HostTasks::end(*task);
    return promise;
  }

  HostTasks tasks;
  const HostTasks::TaskPtr main = tasks.initial_task();
};

TEST_F(Tasks, HavingEndedOrdersNothingUntilTheWait) {
  const PromisePtr before = tasks.begin_construct(*main);
  const PromisePtr first = nowait(main);
  EXPECT_TRUE(follows(first, before));
  EXPECT_FALSE(follows(nowait(main), first));
  EXPECT_FALSE(follows(tasks.begin_construct(*main), first));
  HostTasks::wait_for_children(*main);
  EXPECT_TRUE(follows(nowait(main), first));
}

TEST_F(Tasks, DependencesOrderAllButTwoReaders) {
  const PromisePtr writer = nowait(main, {{Dependence::kOut, 8}});
  const PromisePtr reader = nowait(main, {{Dependence::kIn, 8}});
  EXPECT_TRUE(follows(reader, writer));
  EXPECT_FALSE(follows(nowait(main, {{Dependence::kIn, 8}}), reader));
  EXPECT_FALSE(follows(nowait(main, {{Dependence::kOut, 16}}), writer));
  EXPECT_TRUE(follows(nowait(main, {{Dependence::kOut, 8}}), reader));
  const PromisePtr all = nowait(main, {{Dependence::kAllMemory, 0}});
  EXPECT_TRUE(follows(all, reader));
  EXPECT_TRUE(follows(nowait(main, {{Dependence::kIn, 24}}), all));
}

TEST_F(Tasks, OnlyAGroupWaitsForGrandchildren) {
  HostTasks::begin_group(*main);
  const HostTasks::TaskPtr child = HostTasks::create(main, false);
  const PromisePtr grandchild = nowait(child);
  HostTasks::end(*child);
  HostTasks::wait_for_children(*main);
  EXPECT_FALSE(follows(tasks.begin_construct(*main), grandchild));
  HostTasks::end_group(*main);
  EXPECT_TRUE(follows(tasks.begin_construct(*main), grandchild));
}

TEST_F(Tasks, ThreadsMeetAtBarriersAndLocks) {
  const HostTasks::RegionPtr region = HostTasks::fork(*main);
  const HostTasks::TaskPtr fast = HostTasks::begin_implicit_task(region);
  const HostTasks::TaskPtr slow = HostTasks::begin_implicit_task(region);
  const PromisePtr early = nowait(fast);
  EXPECT_FALSE(follows(tasks.begin_construct(*slow), early));

  HostTasks::arrive_at_barrier(*fast);
  HostTasks::arrive_at_barrier(*slow);
  HostTasks::leave_barrier(*fast);
  const PromisePtr late = tasks.begin_construct(*fast);
  tasks.lock(fast, 1);
  HostTasks::arrive_at_barrier(*fast);
  HostTasks::leave_barrier(*slow);
  const PromisePtr between = tasks.begin_construct(*slow);
  EXPECT_TRUE(follows(between, early));
  EXPECT_FALSE(follows(between, late));

  // libomp tells of a release only after it has made it.
  tasks.lock(slow, 1);
  EXPECT_TRUE(follows(tasks.begin_construct(*slow), late));
  HostTasks::arrive_at_barrier(*slow);
  HostTasks::join(*main, *region);
  EXPECT_TRUE(follows(tasks.begin_construct(*main), between));
}

}  // namespace
}  // namespace tenure::check
