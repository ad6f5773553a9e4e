#include "sim/ptx/launch.h"

#include <chrono>

#include "common/process/messages.h"
#include "sim/ptx/block.h"

namespace tenure::sim::ptx {

uint64_t nanoseconds_now() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

std::optional<FaultKind> run(Driver& driver, const Launch& launch) {
  driver.audit().count_kernel();
  std::optional<FaultKind> outcome;
  driver.workers().run(launch.grid.volume(), [&](BlockQueue& queue) {
    std::optional<uint64_t> index = queue.next();
    if (!index)
      return;
    try {
      Block block(driver.memory(), launch, queue);
      for (; index; index = queue.next())
        block.run(launch.grid.at(*index));
    } catch (const Fault& fault) {
      if (!queue.stop())
        return;
      outcome = fault.kind;
      const ThreadPlace place{launch.kernel.function->name, launch.device, launch.grid.at(*index),
                              launch.block.at(fault.thread),
                              launch.program.find_line(fault.module, fault.ptx_line)};
      // A program may stop itself on purpose, and go on to handle the error.
      if (fault.kind >= FaultKind::kAssertion)
        print_error(format_mistake(fault.mistake, place));
      else
        driver.report_mistake(fault.mistake, place);
    } catch (const std::bad_alloc&) {
      if (queue.stop())
        outcome = FaultKind::kTrap;
      print_error("software GPU: the host has too little memory for the kernel's threads");
    }
  });
  return outcome;
}

}  // namespace tenure::sim::ptx
