#include "common/openmp/indirect_calls.h"

#include <dlfcn.h>

#include <algorithm>
#include <map>
#include <shared_mutex>

#include "common/base/immortal.h"
#include "common/image/offload_entry.h"

namespace tenure::openmp {
namespace {

struct HostTables {
  std::shared_mutex mutex;
  std::map<const void*, std::vector<IndirectCall>> by_image;
};

const void* image_around(void* address) {
  dl_find_object object{};
  return _dl_find_object(address, &object) == 0 ? object.dlfo_map_start : nullptr;
}

}  // namespace

Result<std::vector<IndirectCall>> read_indirect_calls(Device& device, Module& module,
                                                      std::span<const tgt_entry> entries) {
  std::vector<IndirectCall> calls;
  for (const tgt_entry& entry : entries) {
    if (entry.size == 0 || (entry.flags & (uint32_t{TGT_ENTRY_INDIRECT} | kEntryVirtualTable)) == 0)
      continue;
    // The entry names a variable that holds the address. An object may point to any vtable slot.
    DeviceAddress target;
    TENURE_TRY(device.download_and_wait(writable_bytes_of(target),
                                        TENURE_TRY(module.global(entry.name)).start));
    const uint64_t last = (entry.flags & kEntryVirtualTable) != 0 ? entry.size - 1 : 0;
    for (uint64_t offset = 0; offset <= last; offset += sizeof(void*))
      calls.push_back({DeviceAddress(entry.address) + offset, target + offset});
  }
  std::ranges::sort(calls, {}, &IndirectCall::on_host);
  return calls;
}

HostIndirectCalls::HostIndirectCalls(std::vector<IndirectCall> calls)
    : image_(image_around(calls.front().on_device.pointer())) {
  const std::lock_guard guard(immortal<HostTables>().mutex);
  immortal<HostTables>().by_image.emplace(image_, std::move(calls));
}

HostIndirectCalls::~HostIndirectCalls() {
  const std::lock_guard guard(immortal<HostTables>().mutex);
  immortal<HostTables>().by_image.erase(image_);
}

const void* HostIndirectCalls::look_up(const void* pointer) {
  HostTables& tables = immortal<HostTables>();
  const void* const image = image_around(__builtin_return_address(0));
  const std::shared_lock guard(tables.mutex);
  const auto table = tables.by_image.find(image);
  if (table == tables.by_image.end())
    return pointer;
  const auto found =
      std::ranges::equal_range(table->second, DeviceAddress(pointer), {}, &IndirectCall::on_host);
  return found.empty() ? pointer : found.front().on_device.pointer();
}

}  // namespace tenure::openmp
