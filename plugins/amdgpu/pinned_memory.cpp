#include "plugins/amdgpu/pinned_memory.h"

#include <algorithm>
#include <iterator>

namespace tenure::amdgpu {
namespace {

bool contains(Bytes whole, Bytes part) {
  return whole.data() <= part.data() && part.data() + part.size() <= whole.data() + whole.size();
}

/// The address at which `gpu` reaches all of `host`, if it does.
std::optional<DeviceAddress> translate(const PointerInfo& info, Bytes host, hsa_agent_t gpu) {
  const Bytes pinned(static_cast<const std::byte*>(info.hostBaseAddress), info.sizeInBytes);
  if (info.type == HSA_EXT_POINTER_TYPE_UNKNOWN || !contains(pinned, host) || !info.allows(gpu))
    return std::nullopt;
  return DeviceAddress(info.agentBaseAddress) + (host.data() - pinned.data());
}

/// Where the kernel's driver has shared virtual memory, the runtime locks by opening pages to GPUs
/// in place, for good, and keeps no record. This asks the driver whether that was done to `host`
/// for `gpu`, and if so opens it to all of `users`.
bool reach_in_place(const hsa::Library& hsa, Bytes host, hsa_agent_t gpu,
                    std::span<const hsa_agent_t> users) {
  for (const std::byte* end : {&host.front(), &host.back()}) {
    hsa_amd_svm_attribute_pair_t access{HSA_AMD_SVM_ATTRIB_ACCESS_QUERY, gpu.handle};
    if (hsa.hsa_amd_svm_attributes_get(const_cast<std::byte*>(end), 1, &access, 1) !=
            HSA_STATUS_SUCCESS ||
        access.attribute != HSA_AMD_SVM_ATTRIB_AGENT_ACCESSIBLE_IN_PLACE)
      return false;
  }
  // A query of the whole range would pass over pages that were never opened, so open them all.
  std::vector<hsa_amd_svm_attribute_pair_t> access;
  for (const hsa_agent_t user : users)
    access.push_back({HSA_AMD_SVM_ATTRIB_AGENT_ACCESSIBLE_IN_PLACE, user.handle});
  return hsa.hsa_amd_svm_attributes_set(const_cast<std::byte*>(host.data()), host.size(),
                                        access.data(), access.size()) == HSA_STATUS_SUCCESS;
}

}  // namespace

PinnedMemory::PinnedMemory(const hsa::Library& hsa, std::span<const Agent> gpus) : hsa_(hsa) {
  for (const Agent& gpu : gpus)
    gpus_.push_back(gpu.handle);
}

Result<PinnedMemory::Use> PinnedMemory::allocate(hsa_amd_memory_pool_t pool, size_t bytes) {
  Allocation allocation = TENURE_TRY(amdgpu::allocate(hsa_, pool, bytes, gpus_));
  const Bytes host(allocation.get(), bytes);
  const std::lock_guard lock(mutex_);
  return add(
      {.host = host, .address = DeviceAddress(host.data()), .allocation = std::move(allocation)});
}

Result<PinnedMemory::Use> PinnedMemory::pin(std::span<std::byte> host, hsa_agent_t gpu) {
  const std::lock_guard lock(mutex_);
  if (Range* range = overlapping(host)) {
    if (!contains(range->host, host))
      return fail("part of the range is pinned already");
    return use(*range, host.data());
  }

  const PointerInfo info = TENURE_TRY(PointerInfo::of(hsa_, host.data()));
  if (const auto address = translate(info, host, gpu))
    return Use{*address};
  // Unlocking this address could undo the other library's lock.
  if (info.type != HSA_EXT_POINTER_TYPE_UNKNOWN)
    return fail("another library has pinned part of the range, or pinned it for another GPU");
  // Locking again would make coarse-grained what another library may need coherent. The pages may
  // also be open from an earlier pin of ours. Either way only our record tells that they are
  // pinned.
  if (reach_in_place(hsa_, host, gpu, gpus_))
    return add({.host = host, .address = DeviceAddress(host.data())});

  void* address = nullptr;
  TENURE_TRY(TENURE_HSA(hsa_, hsa_amd_memory_lock, host.data(), host.size(), gpus_.data(),
                        gpus_.size(), &address));
  return add({.host = host,
              .address = DeviceAddress(address),
              .lock = Owner<Unlock>(host.data(), {&hsa_})});
}

// The runtime is asked under the mutex, or a range that we are pinning would look like another's.
Result<std::optional<PinnedMemory::Use>> PinnedMemory::look_up(Bytes host, hsa_agent_t gpu,
                                                               bool may_ask) {
  const std::lock_guard lock(mutex_);
  if (Range* range = overlapping(host))
    return contains(range->host, host) ? std::optional(use(*range, host.data())) : std::nullopt;
  if (std::optional<Use> use = find_by_alias(host); use || !may_ask)
    return use;

  const PointerInfo info = TENURE_TRY(PointerInfo::of(hsa_, host.data()));
  if (const auto address = translate(info, host, gpu))
    return Use{*address};
  if (is_owned_by_gpu(info))
    return fail("the host's side, {}, is device memory that this GPU cannot reach in full",
                DeviceAddress(host.data()));
  if (info.type == HSA_EXT_POINTER_TYPE_UNKNOWN && host.size() >= kLeastBytesWorthAsking &&
      reach_in_place(hsa_, host, gpu, {&gpu, 1}))
    return Use{DeviceAddress(host.data())};
  return std::nullopt;
}

Result<bool> PinnedMemory::is_gpu_address(const void* address) const {
  const PointerInfo info = TENURE_TRY(PointerInfo::of(hsa_, address));
  if (is_owned_by_gpu(info))
    return true;
  return info.type == HSA_EXT_POINTER_TYPE_LOCKED &&
         !DeviceRange{DeviceAddress(info.hostBaseAddress), info.sizeInBytes}.contains(
             DeviceAddress(address));
}

bool PinnedMemory::is_owned_by_gpu(const PointerInfo& info) const {
  return info.type != HSA_EXT_POINTER_TYPE_UNKNOWN &&
         std::ranges::count(gpus_, info.agentOwner.handle, &hsa_agent_t::handle) != 0;
}

PinnedMemory::Range* PinnedMemory::overlapping(Bytes host) {
  const auto next = ranges_.lower_bound(host.data() + host.size());
  if (next == ranges_.begin())
    return nullptr;
  Range& range = std::prev(next)->second;
  return host.data() < range.host.data() + range.host.size() ? &range : nullptr;
}

std::optional<PinnedMemory::Use> PinnedMemory::find_by_alias(Bytes alias) {
  const auto next = aliases_.upper_bound(DeviceAddress(alias.data()));
  if (next == aliases_.begin())
    return std::nullopt;
  Range& range = *std::prev(next)->second;
  if (!contains({range.address.pointer(), range.host.size()}, alias))
    return std::nullopt;
  return use(range, range.host.data() + (alias.data() - range.address.pointer()));
}

PinnedMemory::Use PinnedMemory::use(Range& range, const std::byte* from) {
  ++range.uses;
  return {range.address + (from - range.host.data()), {&range, EndUse{this}}};
}

PinnedMemory::Use PinnedMemory::add(Range range) {
  const std::byte* start = range.host.data();
  is_empty_.store(false, std::memory_order_relaxed);
  Range& added = ranges_.emplace(start, std::move(range)).first->second;
  aliases_.emplace(added.address, &added);
  return use(added, start);
}

void PinnedMemory::EndUse::operator()(Range* range) const {
  const std::lock_guard lock(registry->mutex_);
  if (--range->uses != 0)
    return;
  registry->aliases_.erase(range->address);
  registry->ranges_.erase(range->host.data());
  registry->is_empty_.store(registry->ranges_.empty(), std::memory_order_relaxed);
}

}  // namespace tenure::amdgpu
