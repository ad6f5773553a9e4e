#include "plugins/amdgpu/driver.h"

#include "common/device/vendor_driver.h"
#include "common/events/events.h"
#include "common/image/amdgpu_target.h"
#include "plugins/amdgpu/context.h"
#include "plugins/amdgpu/runtime.h"

namespace tenure::amdgpu {
namespace {

class Driver final : public backend::VendorDriver {
 public:
  Driver(std::unique_ptr<hsa::Library> hsa, const Options& options, Topology topology)
      : VendorDriver(*hsa), runtime_(std::move(hsa), options, std::move(topology)) {}

  std::span<const DeviceProperties> devices() const override {
    return runtime_.topology.properties;
  }

  Status check_compatible(const Image& image, int ordinal) const override {
    const AmdgpuTarget wanted = AmdgpuTarget::parse(image.architecture());
    const std::vector<AmdgpuTarget>& targets = agent(ordinal).targets;
    for (const AmdgpuTarget& target : targets) {
      if (target.processor == wanted.processor)
        return check_amdgpu_target(wanted, target);
    }
    return check_amdgpu_target(wanted, targets.front());
  }

  bool can_copy(int from_ordinal, int to_ordinal) const override {
    const Agent& from = agent(from_ordinal);
    const Agent& to = agent(to_ordinal);
    return &from == &to || (can_reach(from, to) && can_reach(to, from));
  }

  Result<std::unique_ptr<backend::Context>> open(int ordinal) override {
    TENURE_TRY(runtime_.faults.watch(agent(ordinal).handle));
    TENURE_TRY(runtime_.signals.reserve(runtime_.options.initial_signals));
    if (events::is_heard())
      TENURE_TRY(TENURE_HSA(runtime_.hsa, hsa_amd_profiling_async_copy_enable, true));
    return std::make_unique<Context>(runtime_, agent(ordinal));
  }

 private:
  const Agent& agent(int ordinal) const { return runtime_.topology.agents[ordinal]; }

  /// If the runtime will not say, the copy goes through the host.
  bool can_reach(const Agent& gpu, const Agent& owner) const {
    auto access = HSA_AMD_MEMORY_POOL_ACCESS_NEVER_ALLOWED;
    const hsa_status_t status = runtime_.hsa.hsa_amd_agent_memory_pool_get_info(
        gpu.handle, owner.device_pool, HSA_AMD_AGENT_MEMORY_POOL_INFO_ACCESS, &access);
    return status == HSA_STATUS_SUCCESS && access != HSA_AMD_MEMORY_POOL_ACCESS_NEVER_ALLOWED;
  }

  Runtime runtime_;
};

}  // namespace

Result<std::unique_ptr<backend::Driver>> open_driver() {
  std::unique_ptr<hsa::Library> hsa = TENURE_TRY(hsa::Library::open());
  const Options options = Options::from_environment();
  Result<Topology> topology = Topology::discover(*hsa, options);
  if (!topology)
    return backend::fail_to_list("AMD GPUs", topology.error());
  if (topology->agents.empty())
    return fail("the HSA runtime sees no GPU");
  return std::make_unique<Driver>(std::move(hsa), options, std::move(*topology));
}

}  // namespace tenure::amdgpu
