#include "check/costs/counter.h"

#include <tenure/memory_checker.h>

#include "check/costs/advice.h"
#include "check/costs/by_line.h"
#include "check/costs/formats.h"
#include "check/costs/words.h"
#include "check/report/page.h"
#include "common/os/messages.h"

namespace tenure::check {

std::unique_ptr<KernelObserver> Counter::begin_kernel(const KernelLaunch& launch,
                                                      const Past& after) {
  // The host computes a library's routine, so nothing is known of its cost on a GPU.
  if (launch.is_routine)
    return nullptr;
  const std::lock_guard lock(mutex_);
  return kernels_.try_emplace(launch.identity, launch, vendor_, mappings_)
      .first->second.begin_launch(launch, after);
}

void Counter::data_event(const tenure_data_event& event) {
  if (event.action == TENURE_DATA_MAPPED || event.action == TENURE_DATA_DECLARED)
    mappings_.add(std::make_shared<MappedData>(event, MappedData::Origin::kMap));
  else if (event.action == TENURE_DATA_UNMAPPED)
    mappings_.end(event);
}

std::vector<KernelCost> Counter::costs() const {
  const std::lock_guard lock(mutex_);
  std::map<std::pair<std::string, std::string>, std::vector<const CountedKernel*>> copies;
  for (const auto& [identity, kernel] : kernels_) {
    const Launches launches = kernel.launches();
    copies[{launches.symbol, launches.largest.footprint.architecture}].push_back(&kernel);
  }
  std::vector<KernelCost> costs;
  for (const auto& [name, kernels] : copies) {
    KernelCost& cost = costs.emplace_back(sum_by_line(kernels));
    cost.advice = advise(cost);
  }
  std::ranges::stable_sort(costs, std::greater(), &KernelCost::weight);
  return costs;
}

std::string Counter::report() const {
  const std::vector<KernelCost> all = costs();
  print_note(costs_as_text(all, vendor_));
  if (page::file())
    page::add(page::Part::kKernels, fmt::format("Kernels on the software {} GPU", name_of(vendor_)),
              costs_as_html(all, vendor_));
  return costs_as_json(all);
}

}  // namespace tenure::check
