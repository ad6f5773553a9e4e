// OpenMP's device routines, and LLVM's additions to them.

#include <climits>
#include <cstdlib>
#include <cstring>

#include "common/events/findings.h"
#include "common/openmp/libomp.h"
#include "common/os/messages.h"
#include "runtime/devices.h"
#include "runtime/entries/exported.h"
#include "runtime/libraries/requirements.h"
#include "runtime/place.h"
#include "runtime/policy.h"

namespace tenure::runtime {
namespace {

constexpr int kInvalidDevice = -2;

#define TENURE_THIS_CALL \
  Call { __func__, TENURE_CALLER }

/// Prints a failure, which programs seldom check for, and gives the routine's result.
int to_code(std::string_view routine, const Status& status) {
  if (status)
    return 0;
  print_error(fmt::format("{} failed: {}", routine, reason_for(status.error())));
  return -1;
}

/// For routines whose result cannot tell a bad device from a plain no.
std::optional<Place> find_place(std::string_view routine, int device) {
  const Result<Place> place = Place::of(device);
  if (place)
    return *place;
  to_code(routine, Failure(place.error()));
  return std::nullopt;
}

void* allocate(const Call& call, size_t bytes, int device, MemoryKind kind) noexcept {
  try {
    const std::optional<Place> place = find_place(call.routine, device);
    if (!place || bytes == 0 || bytes > INT64_MAX)
      return nullptr;
    if (place->is_host())
      return std::malloc(bytes);
    DeviceAddress address;
    const Status allocated = place->work(call, WhenClosed::kFail, [&](DeviceWork& work) -> Status {
      address = TENURE_TRY(work.allocate_for_program(bytes, kind));
      return {};
    });
    // For a full device, null is an ordinary answer.
    if (!allocated && allocated.error().kind != Error::Kind::kOutOfMemory)
      to_code(call.routine, allocated);
    return address.pointer();
  } catch (const std::bad_alloc&) {
    return nullptr;
  }
}

/// omp_free names the default device, which need not be the one that allocated.
Place owner_of(DeviceAddress address, Place named) {
  const Plugin::Visit info(named.environment().plugin());
  if (info)
    for (Device* device : info->open_devices())
      if (const auto found = device->find_allocation(address);
          found && found->range.start == address)
        return *Place::of(named.environment().number() - named.environment().ordinal() +
                          device->ordinal());
  return named;
}

Status deallocate(const Call& call, void* pointer, int device) {
  const Place place = TENURE_TRY(Place::of(device));
  if (place.is_host()) {
    std::free(pointer);
    return {};
  }
  const DeviceAddress address(pointer);
  const auto free = [&](DeviceWork& work) { return work.free(address); };
  return place.work(call, WhenClosed::kSucceed, [&](DeviceWork& work) {
    if (work.device().find_allocation(address)) [[likely]]
      return free(work);
    return owner_of(address, place).work(call, WhenClosed::kSucceed, free);
  });
}

using Work = std::function<Status()>;

/// Checks what can be checked at once, and leaves the rest to a task.
int defer(std::string_view routine, Result<Work> work, int count,
          libomp::Dependence* const* dependences) {
  if (work && (count < 0 || (count > 0 && dependences == nullptr)))
    work = fail("the list of {} dependences is not valid", count);
  if (!work)
    return to_code(routine, Failure(work.error()));
  libomp::defer(
      [routine, work = std::move(*work)] {
        // There is no caller left to tell.
        if (const Status done = work(); !done)
          terminate(fmt::format("{} failed: {}", routine, reason_for(done.error())));
      },
      {dependences, static_cast<size_t>(count)});
  return 0;
}

Result<Work> plan_copy(Call call, void* to, const void* from, size_t bytes, size_t to_offset,
                       size_t from_offset, int to_device, int from_device) {
  if (bytes > 0 && (to == nullptr || from == nullptr))
    return fail("the {} is null", to == nullptr ? "destination" : "source");
  const Block target{TENURE_TRY(Place::of(to_device)), host_address(to) + to_offset};
  const Block source{TENURE_TRY(Place::of(from_device)), host_address(from) + from_offset};
  return [=] { return bytes > 0 ? copy_block(call, target, source, {}, bytes) : Status(); };
}

/// It keeps copies of the five lists, since the caller's may be gone when a task runs.
Result<Work> plan_block_copy(Call call, void* to, const void* from, size_t element_bytes, int rank,
                             std::array<const size_t*, 5> lists, int to_device, int from_device) {
  if (to == nullptr || from == nullptr || std::ranges::count(lists, nullptr) > 0)
    return fail("an argument is null");
  if (rank < 1 || element_bytes == 0)
    return fail("there are {} dimensions of {}-byte elements", rank, element_bytes);
  const Place to_place = TENURE_TRY(Place::of(to_device));
  const Place from_place = TENURE_TRY(Place::of(from_device));
  std::array<std::vector<size_t>, 5> copies;
  for (size_t index = 0; index < lists.size(); ++index)
    copies[index].assign(lists[index], lists[index] + rank);
  return [=] {
    const auto& [volume, to_offsets, from_offsets, to_dimensions, from_dimensions] = copies;
    return copy_block(call, {to_place, host_address(to), to_offsets, to_dimensions},
                      {from_place, host_address(from), from_offsets, from_dimensions}, volume,
                      element_bytes);
  };
}

Result<Work> plan_fill(Call call, void* to, int value, size_t bytes, int device) {
  const Place place = TENURE_TRY(Place::of(device));
  return [=]() -> Status {
    if (to == nullptr || bytes == 0)
      return {};
    if (!place.is_host())
      return place.work(call, WhenClosed::kFail, [&](DeviceWork& work) {
        return work.fill({DeviceAddress(to), bytes}, static_cast<std::byte>(value));
      });
    std::memset(to, value, bytes);
    return {};
  };
}

int run_now(std::string_view routine, const Result<Work>& work) {
  return to_code(routine, work ? (*work)() : Failure(work.error()));
}

/// Calls `change(DataEnvironment&, DeviceWork&)`.
template <class Change>
int change_mappings(const Call& call, int device, Change change) {
  return to_code(call.routine, Place::of(device).and_then([&](Place place) -> Status {
    if (place.is_host())
      return fail("device {} is the host", device);
    return place.work(call, WhenClosed::kSucceed,
                      [&](DeviceWork& work) { return change(place.environment(), work); });
  }));
}

}  // namespace

// Devices

TENURE_EXPORT int omp_get_num_devices() { return devices.count(); }
TENURE_EXPORT_ALIAS(omp_get_initial_device, omp_get_num_devices);
/// libomp's own two ask this.
TENURE_EXPORT_ALIAS(__tgt_get_num_devices, omp_get_num_devices);

/// On the host. Each plugin gives its kernels their own.
TENURE_EXPORT_ALIAS(omp_get_device_num, omp_get_num_devices);

/// "HOST", or the plugin's name and its index for the device, such as "cuda-0".
TENURE_EXPORT const char* omp_get_uid_from_device(int device) {
  if (DataEnvironment* environment = devices.find(device))
    return preserve(
        fmt::format("{}-{}", environment->plugin().description().name, environment->ordinal())
            .c_str());
  return Place::of(device) ? "HOST" : nullptr;
}
TENURE_EXPORT_FOR_LIBOMP(omp_get_uid_from_device);

TENURE_EXPORT int omp_get_device_from_uid(const char* uid) {
  for (int device = 0; uid != nullptr && device <= devices.count(); ++device)
    if (std::string_view(uid) == omp_get_uid_from_device(device))
      return device;
  return kInvalidDevice;
}
TENURE_EXPORT_FOR_LIBOMP(omp_get_device_from_uid);

/// The most dynamic shared memory that a team may ask for. Only contention groups have any.
TENURE_EXPORT size_t omp_get_gprivate_limit(int device, int access_group) {
  constexpr int kContentionGroup = 0;
  const std::optional<Place> place = find_place(__func__, device);
  return place && !place->is_host() && access_group == kContentionGroup
             ? place->environment().properties().shared_bytes_per_block
             : 0;
}
TENURE_EXPORT_FOR_LIBOMP(omp_get_gprivate_limit);

// Allocation

TENURE_EXPORT void* omp_target_alloc(size_t bytes, int device) {
  // With unified shared memory, OpenMP makes the result a valid pointer for the host too.
  return allocate(
      TENURE_THIS_CALL, bytes, device,
      requirements.unified_shared_memory() ? MemoryKind::kManaged : MemoryKind::kDevice);
}
TENURE_EXPORT void* llvm_omp_target_alloc_device(size_t bytes, int device) {
  return allocate(TENURE_THIS_CALL, bytes, device, MemoryKind::kDevice);
}
TENURE_EXPORT void* llvm_omp_target_alloc_host(size_t bytes, int device) {
  return allocate(TENURE_THIS_CALL, bytes, device, MemoryKind::kPinned);
}
TENURE_EXPORT void* llvm_omp_target_alloc_shared(size_t bytes, int device) {
  return allocate(TENURE_THIS_CALL, bytes, device, MemoryKind::kManaged);
}

TENURE_EXPORT void omp_target_free(void* address, int device) {
  const Call call = TENURE_THIS_CALL;
  without_exceptions([&] {
    const Status freed = address != nullptr ? deallocate(call, address, device) : Status();
    // A checked run goes on, to find what else is wrong.
    if (!freed && freed.error().kind == Error::Kind::kMistake && findings::are_wanted())
      reason_for(freed.error());
    else if (!freed)
      terminate(fmt::format("{} failed: {}", call.routine, reason_for(freed.error())));
  });
}
TENURE_EXPORT_ALIAS(llvm_omp_target_free_device, omp_target_free);
TENURE_EXPORT_ALIAS(llvm_omp_target_free_host, omp_target_free);
TENURE_EXPORT_ALIAS(llvm_omp_target_free_shared, omp_target_free);

/// Only a GPU has such memory, and its own runtime answers there.
TENURE_EXPORT void* llvm_omp_target_dynamic_shared_alloc() { return nullptr; }
TENURE_EXPORT_ALIAS(llvm_omp_get_dynamic_shared, llvm_omp_target_dynamic_shared_alloc);

TENURE_EXPORT void* llvm_omp_target_lock_mem(void* address, size_t bytes, int device) {
  const std::optional<Place> place = find_place(__func__, device);
  if (!place || place->is_host())
    return place ? address : nullptr;
  void* locked = nullptr;
  to_code(__func__, place->environment().visit(WhenClosed::kFail, [&](Device& opened) -> Status {
    locked = TENURE_TRY(opened.pin(Range::of(address, bytes).bytes())).pointer();
    return {};
  }));
  return locked;
}

TENURE_EXPORT void llvm_omp_target_unlock_mem(void* address, int device) {
  const std::optional<Place> place = find_place(__func__, device);
  if (!place || place->is_host())
    return;
  to_code(__func__, place->environment().visit(WhenClosed::kSucceed, [&](Device& opened) {
    return opened.unpin(static_cast<std::byte*>(address));
  }));
}

// Mappings

TENURE_EXPORT int omp_target_is_present(const void* address, int device) {
  const std::optional<Place> place = find_place(__func__, device);
  return address != nullptr && place &&
         (place->is_host() || place->environment().is_present(host_address(address)));
}

TENURE_EXPORT int omp_target_is_accessible(const void* address, size_t bytes, int device) {
  const std::optional<Place> place = find_place(__func__, device);
  const Range memory = Range::of(address, bytes);
  if (address == nullptr || memory.end <= memory.begin || !place)
    return 0;
  bool is_accessible = place->is_host();
  if (!place->is_host())
    to_code(__func__, place->environment().visit(WhenClosed::kSucceed, [&](Device& opened) {
      is_accessible = opened.can_reach(memory);
      return Status();
    }));
  return is_accessible;
}

TENURE_EXPORT void* omp_get_mapped_ptr(const void* address, int device) {
  const std::optional<Place> place = find_place(__func__, device);
  if (address == nullptr || !place)
    return nullptr;
  if (place->is_host())
    return const_cast<void*>(address);
  const Result<std::optional<DeviceAddress>> mapped =
      place->environment().translate(Range::of(address, 1));
  if (!mapped)
    terminate(fmt::format("{} failed: {}", __func__, mapped.error().message));
  return mapped->value_or(DeviceAddress()).pointer();
}

TENURE_EXPORT int omp_target_associate_ptr(const void* host, const void* device_memory,
                                           size_t bytes, size_t offset, int device) {
  return change_mappings(
      TENURE_THIS_CALL, device, [&](DataEnvironment& on, DeviceWork& work) -> Status {
        if (host == nullptr || device_memory == nullptr || bytes == 0 || bytes > INT64_MAX)
          return fail("it needs two addresses and a size");
        const DeviceAddress counterpart = DeviceAddress(device_memory) + offset;
        TENURE_TRY(on.associate(Range::of(host, bytes), counterpart));
        work.announce(events::Work::kAssociation, Range::of(host, bytes), counterpart);
        return {};
      });
}

TENURE_EXPORT int omp_target_disassociate_ptr(const void* host, int device) {
  return change_mappings(
      TENURE_THIS_CALL, device, [&](DataEnvironment& on, DeviceWork& work) -> Status {
        const DeviceRange ended = TENURE_TRY(on.disassociate(host_address(host)));
        work.announce(events::Work::kDisassociation, Range::of(host, ended.size), ended.start);
        return {};
      });
}

// Copies

TENURE_EXPORT int omp_target_memcpy(void* to, const void* from, size_t bytes, size_t to_offset,
                                    size_t from_offset, int to_device, int from_device) {
  return run_now(__func__, plan_copy(TENURE_THIS_CALL, to, from, bytes, to_offset, from_offset,
                                     to_device, from_device));
}

TENURE_EXPORT int omp_target_memcpy_async(void* to, const void* from, size_t bytes,
                                          size_t to_offset, size_t from_offset, int to_device,
                                          int from_device, int count,
                                          libomp::Dependence* const* dependences) {
  return defer(
      __func__,
      plan_copy(TENURE_THIS_CALL, to, from, bytes, to_offset, from_offset, to_device, from_device),
      count, dependences);
}

/// With two null arrays, it gives the most dimensions that it takes.
TENURE_EXPORT int omp_target_memcpy_rect(void* to, const void* from, size_t element_bytes, int rank,
                                         const size_t* volume, const size_t* to_offsets,
                                         const size_t* from_offsets, const size_t* to_dimensions,
                                         const size_t* from_dimensions, int to_device,
                                         int from_device) {
  if (to == nullptr && from == nullptr)
    return INT_MAX;
  return run_now(__func__,
                 plan_block_copy(TENURE_THIS_CALL, to, from, element_bytes, rank,
                                 {volume, to_offsets, from_offsets, to_dimensions, from_dimensions},
                                 to_device, from_device));
}

TENURE_EXPORT int omp_target_memcpy_rect_async(void* to, const void* from, size_t element_bytes,
                                               int rank, const size_t* volume,
                                               const size_t* to_offsets, const size_t* from_offsets,
                                               const size_t* to_dimensions,
                                               const size_t* from_dimensions, int to_device,
                                               int from_device, int count,
                                               libomp::Dependence* const* dependences) {
  if (to == nullptr && from == nullptr)
    return INT_MAX;
  return defer(__func__,
               plan_block_copy(TENURE_THIS_CALL, to, from, element_bytes, rank,
                               {volume, to_offsets, from_offsets, to_dimensions, from_dimensions},
                               to_device, from_device),
               count, dependences);
}

TENURE_EXPORT void* omp_target_memset(void* to, int value, size_t bytes, int device) {
  return run_now(__func__, plan_fill(TENURE_THIS_CALL, to, value, bytes, device)) == 0 ? to
                                                                                       : nullptr;
}

TENURE_EXPORT void* omp_target_memset_async(void* to, int value, size_t bytes, int device,
                                            int count, libomp::Dependence* const* dependences) {
  return defer(__func__, plan_fill(TENURE_THIS_CALL, to, value, bytes, device), count,
               dependences) == 0
             ? to
             : nullptr;
}

}  // namespace tenure::runtime
