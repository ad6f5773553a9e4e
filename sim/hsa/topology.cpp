#include "sim/hsa/topology.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <thread>

#include "common/base/text.h"
#include "common/os/environment.h"
#include "sim/core/handles.h"
#include "sim/driver_support/devices.h"
#include "sim/gfx9/launch.h"

namespace tenure::sim::hsa {
namespace {

/// Never empty.
std::vector<TargetId> targets_from_environment() {
  constexpr const char* kVariable = "TENURE_SIM_AMD_ARCH";
  const TargetId defaults{.processor = "gfx90a", .xnack = env::flag("HSA_XNACK").value_or(false)};
  const std::string text = to_lower(env::text(kVariable).value_or(""));
  std::vector<TargetId> targets;
  for (const std::string_view id : split(text, ", \t")) {
    const std::optional<TargetId> target = TargetId::parse(id, defaults);
    if (!target || targets.size() == kMaxDevices) {
      env::reject(kVariable, "up to 64 target ids, such as gfx90a, mi300a or gfx906,gfx942:xnack+");
      return {defaults};
    }
    targets.push_back(*target);
  }
  return targets.empty() ? std::vector{defaults} : targets;
}

/// It stands for the data-centre GPU with that processor.
Agent make_gpu(int device, const TargetId& target) {
  const auto gpu = [&](uint32_t chip_id, int compute_units) {
    return Agent{{fresh_handle()},
                 device,
                 target,
                 chip_id,
                 static_cast<uint32_t>(compute_units_or(compute_units))};
  };
  if (target.is_apu)
    return gpu(0x74a0, 228);  // MI300A
  if (target.processor == "gfx942")
    return gpu(0x74a1, 304);  // MI300X
  if (target.processor == "gfx90a")
    return gpu(0x740f, 104);  // MI210
  return gpu(0x66a1, 60);     // MI50
}

template <class T, class Handle>
const T* find_by_handle(const std::vector<T>& all, Handle handle) {
  const auto found =
      std::ranges::find(all, handle.handle, [](const T& one) { return one.handle.handle; });
  return found == all.end() ? nullptr : &*found;
}

}  // namespace

std::optional<TargetId> TargetId::parse(std::string_view text, TargetId defaults) {
  const std::string_view name = text.substr(0, text.find(':'));
  const std::string_view processor = name == "mi300a" ? "gfx942" : name;
  if (!processor.starts_with("gfx") || processor.size() < 6 || processor.size() > 7 ||
      processor.find_first_not_of("0123456789abcdef", 3) != std::string_view::npos)
    return std::nullopt;
  TargetId target = std::move(defaults);
  target.processor = processor;
  target.is_apu = name != processor;
  for (const std::string_view feature : split(text.substr(name.size()), ":")) {
    if (feature == "xnack+" || feature == "xnack-")
      target.xnack = feature.ends_with('+');
    else if (feature == "sramecc+" || feature == "sramecc-")
      target.sramecc = feature.ends_with('+');
    else
      return std::nullopt;
  }
  return target;
}

std::string TargetId::isa_name() const {
  const std::string name = "amdgcn-amd-amdhsa--" + processor;
  return is_rdna()
             ? name
             : fmt::format("{}:sramecc{}:xnack{}", name, sramecc ? '+' : '-', xnack ? '+' : '-');
}

Topology::Topology(const Settings& settings) {
  constexpr uint32_t kFine = HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED;
  constexpr uint32_t kCoarse = HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED;
  constexpr uint32_t kKernarg = HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_KERNARG_INIT;

  agents_.push_back({{fresh_handle()}, Agent::kCpu, {}, 0, std::thread::hardware_concurrency()});
  const uint64_t host_bytes = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  for (const uint32_t flags : {kFine, kFine | kKernarg, kCoarse})
    pools_.push_back({{fresh_handle()}, Agent::kCpu, HSA_AMD_SEGMENT_GLOBAL, flags, host_bytes});

  const std::vector<TargetId> targets = targets_from_environment();
  const size_t count = env::text("TENURE_SIM_DEVICES") ? settings.devices : targets.size();
  for (const size_t listed : visible_devices("ROCR_VISIBLE_DEVICES", count)) {
    const int device = static_cast<int>(agents_.size()) - 1;
    agents_.push_back(make_gpu(device, targets[listed % targets.size()]));
    for (const uint32_t flags : {kCoarse, kFine})
      pools_.push_back(
          {{fresh_handle()}, device, HSA_AMD_SEGMENT_GLOBAL, flags, settings.memory_bytes});
    pools_.push_back({{fresh_handle()}, device, HSA_AMD_SEGMENT_GROUP, 0, gfx9::kMostLdsBytes});
  }
}

const Agent* Topology::find(hsa_agent_t handle) const { return find_by_handle(agents_, handle); }

const Pool* Topology::find(hsa_amd_memory_pool_t handle) const {
  return find_by_handle(pools_, handle);
}

}  // namespace tenure::sim::hsa
