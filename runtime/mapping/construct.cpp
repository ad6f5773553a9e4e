#include "runtime/mapping/construct.h"

#include "runtime/mapping/copy_faults.h"
#include "runtime/mapping/steps.h"

namespace tenure::runtime {
namespace {

using Kind = Request::Kind;

Status begin_region(Execution& run) {
  const Request& request = run.request;
  const HostAddress key = host_address(request.region);
  const int device = run.environment.number();
  const Registry::Kernel kernel = TENURE_TRY(run.workspace->kernels.find(
      key, device, Registry::generation(), [&] { return registry().kernel(key, device); }));

  std::span<uint64_t> arguments;
  if (request.clauses.count > 0) {
    const Copying copying(run);
    TENURE_TRY(map_items(run));
    arguments = TENURE_TRY(gather_arguments(run));
  }
  const auto launch = [&] { return run.work.launch(*kernel.region, request.launch, arguments); };
  if (kernel.image->shares_variables()) [[unlikely]] {
    TENURE_TRY(run.work.wait());
    return kernel.image->take_turn(run.work.device(), arguments,
                                   [&] { return run.work.finish(launch()); });
  }
  TENURE_TRY(launch());
  // A listener is to hear only of the copies that count. And on some devices a download waits for
  // the kernel, which a `nowait` construct must not.
  return run.work.is_idle() || run.observation || request.is_nowait ? Status() : fetch_ahead(run);
}

Status enter_data(Execution& run) {
  TENURE_TRY(map_items(run));
  for (const Item& item : run.items) {
    if (!item.type.any(MapType::kReturnAddress))
      continue;
    const DeviceAddress fallback(item.type.any(MapType::kNullIfAbsent) ? 0 : item.object());
    run.request.clauses.bases[item.clause] =
        TENURE_TRY(counterpart_of_object(run, item)).value_or(fallback).pointer();
  }
  return {};
}

[[gnu::noinline, gnu::flatten]] Status finish_work(Execution& run) {
  const Copying copying(run);
  TENURE_TRY(finish_filling(run));
  if (run.request.kind == Kind::kTarget || run.request.kind == Kind::kExitData)
    TENURE_TRY(unmap_items(run));
  TENURE_TRY(finish_copies(run));
  TENURE_TRY(unpin_items(run));
  for (auto& memory = run.workspace->private_memory; !memory.empty(); memory.pop_back())
    TENURE_TRY(run.work.free(memory.back()));
  return {};
}

}  // namespace

Status Construct::begin() {
  if (run_.request.kind == Kind::kTarget)
    return begin_region(run_);
  const Copying copying(run_);
  switch (run_.request.kind) {
    case Kind::kEnterData: return enter_data(run_);
    case Kind::kExitData: return find_items(run_);
    default: return update_items(run_);
  }
}

void Construct::note_deferred() {
  if (run_.observation && !run_.observation->construct().deferred)
    run_.observation->construct().deferred = events::Clock::now();
}

Status Construct::conclude() {
  if (!run_.items.empty() || !run_.work.is_idle() || !run_.workspace->private_memory.empty())
    TENURE_TRY(finish_work(run_));
  if (run_.observation) [[unlikely]]
    run_.observation->end();
  return {};
}

}  // namespace tenure::runtime
