#pragma once

#include <new>
#include <optional>

#include "sim/core/driver.h"

namespace tenure::sim {

/// Runs the teams of a launch on the driver's workers, to their end or to the first fault.
///
/// Each worker makes a `Runner(memory, launch, queue, observer)`, whose `run(index)` returns a
/// team's Fault, if it has one. With checks on, the runner has told the observer of a fault that is
/// a mistake, so that is not returned; and `past`, which is what the launch follows, comes to
/// include it.
template <class Runner, class Fault, class Launch>
std::optional<Fault> run_grid(Driver& driver, const Launch& launch, Dim3 teams,
                              KernelLaunch (*describe)(const Launch&), Past& past) {
  driver.audit().count_kernel();
  std::unique_ptr<KernelObserver> observer;
  if (Observer* const checks = driver.observer())
    observer = checks->begin_kernel(describe(launch), past);

  std::optional<Fault> first_fault;
  bool lacks_memory = false;
  driver.workers().run(teams.volume(), [&](BlockQueue& queue) {
    std::optional<uint64_t> index = queue.next();
    if (!index)
      return;
    try {
      Runner runner(driver.memory(), launch, queue, observer ? observer->observe_teams() : nullptr);
      for (; index && !(observer && observer->is_stopped()); index = queue.next())
        if (std::optional<Fault> fault = runner.run(*index); fault && queue.stop())
          first_fault = std::move(fault);
      driver.audit().count_instructions(runner.instructions());
    } catch (const std::bad_alloc&) {
      if (queue.stop())
        lacks_memory = true;
    }
    if (observer && (queue.is_stopped() || observer->is_stopped()))
      observer->abandon();
  });
  if (lacks_memory)
    first_fault.emplace().mistake.what = "the host has too little memory to run the kernel";
  if (!observer)
    return first_fault;
  past = observer->finish(first_fault.has_value());
  const bool is_taken =
      first_fault && first_fault->mistake.kind && driver.observer()->takes_mistakes();
  return is_taken ? std::nullopt : first_fault;
}

}  // namespace tenure::sim
