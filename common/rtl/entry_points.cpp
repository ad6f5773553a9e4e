// The __tgt_rtl_* functions of tenure/plugin_abi.h. They only translate.

#include <cxxabi.h>
#include <tenure/plugin_abi.h>

#include <cstdio>

#include "common/base/immortal.h"
#include "common/base/scratch.h"
#include "common/device/description.h"
#include "common/openmp/device_numbering.h"
#include "common/os/loaded_object.h"
#include "common/plugin_set/other_plugins.h"
#include "common/rtl/call.h"
#include "common/rtl/caller.h"
#include "common/rtl/image_offers.h"
#include "common/rtl/libraries.h"
#include "common/settings/info_mask.h"
#include "common/settings/settings.h"

namespace tenure::rtl {
namespace {

constexpr WhenClosed kRelease = WhenClosed::kSucceed;

/// The record behind an interop object: room for the longest layout of any caller.
struct InteropRecord {
  tgt_async_info async{};
  std::byte callers_fields[120]{};
};

int32_t start_for(const void* return_address) {
  return guarded([&]() -> Status {
    TENURE_TRY(identify_caller(return_address));
    start_this_plugin();
    warn_of_failed_start();
    return {};
  });
}

/// A finaliser makes libomptarget drop the tables that other threads read. From 16 it starts its
/// plugins so early that their handlers run after finalisers; one registered with an image does
/// not.
void hold_threads_before_tables_go() {
  [[maybe_unused]] static const int registered =
      abi::__cxa_atexit([](void*) { this_plugin.hold_other_threads(); }, nullptr, nullptr);
}

/// For a question: no is also the answer when the plugin is not open, and nothing is printed.
template <class Body>
int32_t answer(Body&& body) {
  int32_t result = 0;
  guarded([&]() -> Status {
    if (const Plugin::Visit visit(this_plugin); visit)
      result = body(*visit);
    return {};
  });
  return result;
}

Result<MemoryKind> memory_kind(int32_t kind) {
  switch (kind) {
    case TGT_ALLOC_DEFAULT:
    case TGT_ALLOC_DEVICE: return MemoryKind::kDevice;
    case TGT_ALLOC_HOST: return MemoryKind::kPinned;
    case TGT_ALLOC_SHARED: return MemoryKind::kManaged;
    default: return fail("{} is not a kind of allocation", kind);
  }
}

Program& program_of(tgt_binary binary) { return *reinterpret_cast<Program*>(binary.handle); }

/// Argument i is values[i] + offsets[i].
int32_t launch(int32_t ordinal, KernelHandle kernel, std::span<void* const> values,
               const ptrdiff_t* offsets, const openmp::LaunchRequest& request,
               tgt_async_info* async) {
  if (const Region* region = kernel.region()) [[likely]]
    return with_device(ordinal, [&](Device& device) {
      Scratch<uint64_t> storage(values.size());
      const std::span words(storage.data(), values.size());
      for (size_t index = 0; index < words.size(); ++index)
        words[index] = reinterpret_cast<uintptr_t>(values[index]) + offsets[index];
      return queue_on(device, async,
                      [&](Stream& stream) { return region->launch(stream, request, words); });
    });
  return with_devices<kRelease>([&](DeviceInfo&) {
    Program* program = kernel.program_to_finish();
    return program != nullptr ? program->finish() : Status();
  });
}

/// Gives the stream of `async` back if `is_done(stream)` says so, or fails.
template <class IsDone>
int32_t finish_queue(int32_t ordinal, tgt_async_info& async, IsDone&& is_done) {
  void* const queue = std::exchange(async.queue, nullptr);
  if (queue == nullptr)
    return TGT_SUCCESS;
  return with_device<kRelease>(ordinal, [&](Device& device) -> Status {
    if (device.immediate_stream() != nullptr)
      return {};
    tgt_async_info taken{queue};
    Stream& stream = *TENURE_TRY(stream_of(device, taken));
    Result<bool> done = is_done(stream);
    if (done.value_or(true))
      device.release(stream);
    else
      async.queue = queue;
    TENURE_TRY(std::move(done));
    return {};
  });
}

template <WhenClosed kWhenClosed, class Body>
int32_t with_event(int32_t ordinal, void* event, Body&& body) {
  if (event == nullptr)
    return TGT_SUCCESS;
  return with_device<kWhenClosed>(
      ordinal, [&](Device& device) -> Status { return body(device, *static_cast<Event*>(event)); });
}

}  // namespace
}  // namespace tenure::rtl

using namespace tenure;
using namespace tenure::openmp;
using namespace tenure::rtl;

// Start-up and questions

int32_t __tgt_rtl_init_plugin() { return start_for(__builtin_return_address(0)); }

// 15 to 17 call this whenever their last library closes, and carry on without a new init.
int32_t __tgt_rtl_deinit_plugin() { return TGT_SUCCESS; }

int32_t __tgt_rtl_number_of_devices() {
  if (start_for(__builtin_return_address(0)) != TGT_SUCCESS)
    return 0;
  return answer([](DeviceInfo& info) { return info.device_count(); });
}

int64_t __tgt_rtl_init_requires(int64_t flags) {
  set_requirements(flags);
  return 0;
}

int32_t __tgt_rtl_set_device_offset(int32_t first) {
  first_device_number = first;
  return TGT_SUCCESS;
}

// 18 initialises every device before main, so opening waits for the first real use.
int32_t __tgt_rtl_init_device(int32_t device) {
  return with_devices([&](DeviceInfo& info) { return info.check_ordinal(device); });
}

int32_t __tgt_rtl_deinit_device(int32_t) { return TGT_SUCCESS; }

int32_t __tgt_rtl_use_auto_zero_copy(int32_t device) {
  return answer([&](DeviceInfo& info) {
    return info.check_ordinal(device) && info.driver().devices()[device].maps_host_memory;
  });
}

void __tgt_rtl_set_info_flag(uint32_t mask) {
  settings();  // Or a later first call would put LIBOMPTARGET_INFO back.
  info_mask = mask;
}

void __tgt_rtl_print_device_info(int32_t device) {
  with_devices([&](DeviceInfo& info) -> Status {
    TENURE_TRY(info.check_ordinal(device));
    std::fputs(describe(info.driver().devices()[device], "    ").c_str(), stdout);
    return {};
  });
}

// Images

// With yes, a library that is reloaded at a new address crashes 14 to 17.
int32_t __tgt_rtl_supports_empty_images() { return 0; }

int32_t __tgt_rtl_is_valid_binary(const tgt_image* image) {
  return answer([&](DeviceInfo& info) {
    const bool is_ours = immortal<ImageOffers>().accepts(info.driver(), *image);
    if (is_ours) {
      if (int unknown = -1; first_device_number.compare_exchange_strong(unknown, 0))
        first_device_number = claim_device_numbers(info.device_count());
      hold_threads_before_tables_go();
    }
    return is_ours;
  });
}

int32_t __tgt_rtl_is_valid_binary_info(const tgt_image* image, const tgt_image_info*) {
  return __tgt_rtl_is_valid_binary(image);
}

int32_t __tgt_rtl_register_lib(const tgt_descriptor* descriptor) {
  return guarded([&] {
    immortal<ImageOffers>().begin_registration(*descriptor);
    return Status();
  });
}

int32_t __tgt_rtl_unregister_lib(const tgt_descriptor* descriptor) {
  return with_devices<kRelease>([&](DeviceInfo&) {
    immortal<ImageOffers>().forget(*descriptor);
    // At exit other threads may still be in its kernels, and the loader would not unmap it.
    if (!called_from_exit())
      immortal<Libraries>().unload(*descriptor);
    return Status();
  });
}

intptr_t __tgt_rtl_load_binary(int32_t device, const tgt_image* image, tgt_binary* binary) {
  const LlvmVersion version = stock_version();
  const tgt_table* table = nullptr;
  const int32_t status = with_devices([&](DeviceInfo& info) -> Status {
    TENURE_TRY(info.check_ordinal(device));
    const tgt_image chosen = immortal<ImageOffers>().best_for(info.driver(), device, *image);
    if (version < LlvmVersion::k18)
      table = TENURE_TRY(immortal<Libraries>().load(info, device, *image, chosen));
    else
      binary->handle = host_address(TENURE_TRY(Program::load(info, device, source_of(chosen))));
    return {};
  });
  return version < LlvmVersion::k18 ? reinterpret_cast<intptr_t>(table) : status;
}

int32_t __tgt_rtl_get_function(tgt_binary binary, const char* name, void** kernel) {
  return with_devices([&](DeviceInfo&) -> Status {
    *kernel = KernelHandle::of(*TENURE_TRY(program_of(binary).region(name))).value();
    return {};
  });
}

int32_t __tgt_rtl_get_global(tgt_binary binary, uint64_t size, const char* name, void** address) {
  return with_devices([&](DeviceInfo&) -> Status {
    *address = TENURE_TRY(program_of(binary).variable(name, size)).pointer();
    return {};
  });
}

// Memory

void* __tgt_rtl_data_alloc(int32_t ordinal, int64_t size, void* host_address, int32_t kind) {
  void* result = nullptr;
  with_device(ordinal, [&](Device& device) -> Status {
    // With no host address it is omp_target_alloc, for which null is an ordinary answer.
    Result<DeviceAddress> address =
        host_address == nullptr
            ? device.allocate(size, TENURE_TRY(memory_kind(kind)), Requester::kProgram)
            : device.allocate(
                  size, TENURE_TRY(memory_kind(kind)), Requester::kRuntime,
                  device.placement_like(HostAddress(host_address), HostAddress(host_address)));
    if (address || address.error().kind != Error::Kind::kOutOfMemory || host_address != nullptr)
      result = TENURE_TRY(std::move(address)).pointer();
    return {};
  });
  return result;
}

int32_t __tgt_rtl_data_delete(int32_t ordinal, void* pointer) {
  if (pointer == nullptr)
    return TGT_SUCCESS;
  return with_devices<kRelease>([&](DeviceInfo& info) -> Status {
    const DeviceAddress address(pointer);
    Status freed = TENURE_TRY(info.device(ordinal))->free(address);
    // omp_free names the default device, which need not be the one that allocated.
    if (!freed) [[unlikely]]
      for (Device* other : info.open_devices())
        if (const auto found = other->find_allocation(address);
            found && found->range.start == address)
          return other->free(address);
    return freed;
  });
}

int32_t __tgt_rtl_data_lock(int32_t ordinal, void* host_address, int64_t size, void** locked) {
  return with_device(ordinal, [&](Device& device) -> Status {
    *locked = TENURE_TRY(device.pin(Range::of(host_address, size).bytes())).pointer();
    return {};
  });
}

int32_t __tgt_rtl_data_unlock(int32_t ordinal, void* host_address) {
  return with_device<kRelease>(
      ordinal, [&](Device& device) { return device.unpin(static_cast<std::byte*>(host_address)); });
}

int32_t __tgt_rtl_data_notify_mapped(int32_t ordinal, void* host_address, int64_t size) {
  if (settings().pin_mapped_buffers == Settings::Pinning::kOff)
    return TGT_SUCCESS;
  return with_device(ordinal, [&](Device& device) {
    return device.pin_mapped(Range::of(host_address, size).bytes());
  });
}

int32_t __tgt_rtl_data_notify_unmapped(int32_t ordinal, void* host_address) {
  if (settings().pin_mapped_buffers == Settings::Pinning::kOff)
    return TGT_SUCCESS;
  return with_device<kRelease>(ordinal, [&](Device& device) {
    return device.unpin_mapped(static_cast<std::byte*>(host_address));
  });
}

// Copies

int32_t __tgt_rtl_data_submit_async(int32_t ordinal, void* to, const void* from, int64_t size,
                                    tgt_async_info* async) {
  return with_device(ordinal, [&](Device& device) {
    return queue_on(device, async, [&](Stream& stream) {
      return device.send(stream, DeviceAddress(to), Range::of(from, size));
    });
  });
}

int32_t __tgt_rtl_data_submit(int32_t device, void* to, const void* from, int64_t size) {
  return __tgt_rtl_data_submit_async(device, to, from, size, nullptr);
}

int32_t __tgt_rtl_data_retrieve_async(int32_t ordinal, void* to, const void* from, int64_t size,
                                      tgt_async_info* async) {
  return with_device(ordinal, [&](Device& device) {
    return queue_on(device, async, [&](Stream& stream) -> Status {
      TENURE_TRY(device.fetch(stream, Range::of(to, size), DeviceAddress(from)));
      // 14 puts the host's pointers back into a struct straight after this call, without a wait.
      return stock_version() == LlvmVersion::k14 ? stream.synchronize() : Status();
    });
  });
}

int32_t __tgt_rtl_data_retrieve(int32_t device, void* to, const void* from, int64_t size) {
  return __tgt_rtl_data_retrieve_async(device, to, from, size, nullptr);
}

int32_t __tgt_rtl_is_data_exchangable(int32_t from_device, int32_t to_device) {
  return answer([&](DeviceInfo& info) {
    return info.check_ordinal(from_device) && info.check_ordinal(to_device) &&
           info.driver().can_copy(from_device, to_device);
  });
}

int32_t __tgt_rtl_data_exchange_async(int32_t from_device, const void* from, int32_t to_device,
                                      void* to, int64_t size, tgt_async_info* async) {
  return with_devices([&](DeviceInfo& info) -> Status {
    Device& destination = *TENURE_TRY(info.device(to_device));
    return queue_on(*TENURE_TRY(info.device(from_device)), async, [&](Stream& stream) {
      return stream.copy(destination, DeviceAddress(to), DeviceAddress(from), size);
    });
  });
}

int32_t __tgt_rtl_data_exchange(int32_t from_device, const void* from, int32_t to_device, void* to,
                                int64_t size) {
  return __tgt_rtl_data_exchange_async(from_device, from, to_device, to, size, nullptr);
}

// Launches

int32_t __tgt_rtl_launch_kernel(int32_t device, void* kernel, void* const* arguments,
                                const ptrdiff_t* offsets, const tgt_kernel_args* given,
                                tgt_async_info* async) {
  return launch(device, KernelHandle(kernel), {arguments, given->argument_count}, offsets,
                LaunchRequest::of(*given), async);
}

int32_t __tgt_rtl_run_target_team_region_async(int32_t device, void* kernel, void* const* arguments,
                                               const ptrdiff_t* offsets, int32_t count,
                                               int32_t teams, int32_t thread_limit,
                                               uint64_t trip_count, tgt_async_info* async) {
  return launch(device, KernelHandle(kernel), {arguments, static_cast<size_t>(count)}, offsets,
                LaunchRequest::of(teams, thread_limit, trip_count), async);
}

int32_t __tgt_rtl_run_target_team_region(int32_t device, void* kernel, void* const* arguments,
                                         const ptrdiff_t* offsets, int32_t count, int32_t teams,
                                         int32_t thread_limit, uint64_t trip_count) {
  return __tgt_rtl_run_target_team_region_async(device, kernel, arguments, offsets, count, teams,
                                                thread_limit, trip_count, nullptr);
}

int32_t __tgt_rtl_run_target_region_async(int32_t device, void* kernel, void* const* arguments,
                                          const ptrdiff_t* offsets, int32_t count,
                                          tgt_async_info* async) {
  return __tgt_rtl_run_target_team_region_async(device, kernel, arguments, offsets, count, 1, 0, 0,
                                                async);
}

int32_t __tgt_rtl_run_target_region(int32_t device, void* kernel, void* const* arguments,
                                    const ptrdiff_t* offsets, int32_t count) {
  return __tgt_rtl_run_target_region_async(device, kernel, arguments, offsets, count, nullptr);
}

// Waits and events

int32_t __tgt_rtl_synchronize(int32_t device, tgt_async_info* async) {
  return finish_queue(device, *async, [](Stream& stream) -> Result<bool> {
    TENURE_TRY(stream.synchronize());
    return true;
  });
}

int32_t __tgt_rtl_query_async(int32_t device, tgt_async_info* async) {
  return finish_queue(device, *async, [](Stream& stream) { return stream.is_done(); });
}

int32_t __tgt_rtl_create_event(int32_t ordinal, void** event) {
  return with_device(ordinal, [&](Device& device) -> Status {
    *event = device.immediate_stream() != nullptr ? nullptr : TENURE_TRY(device.acquire_event());
    return {};
  });
}

// One is recorded after every copy of a mapping, in case another thread maps the same data.
int32_t __tgt_rtl_record_event(int32_t ordinal, void* handle, tgt_async_info* async) {
  return with_event<WhenClosed::kFail>(ordinal, handle, [&](Device& device, Event& event) {
    return queue_on(device, async, [&](Stream& stream) {
      stream.mark(event);
      return Status();
    });
  });
}

int32_t __tgt_rtl_wait_event(int32_t ordinal, void* handle, tgt_async_info* async) {
  return with_event<kRelease>(ordinal, handle, [&](Device& device, Event& event) {
    return queue_on(device, async, [&](Stream& stream) { return stream.wait(event); });
  });
}

int32_t __tgt_rtl_sync_event(int32_t ordinal, void* handle) {
  return with_event<kRelease>(
      ordinal, handle, [](Device& device, Event& event) { return device.synchronize(event); });
}

int32_t __tgt_rtl_destroy_event(int32_t ordinal, void* handle) {
  return with_event<kRelease>(ordinal, handle, [](Device& device, Event& event) {
    device.release(event);
    return Status();
  });
}

// Interop

int32_t __tgt_rtl_init_async_info(int32_t device_number, tgt_async_info** async) {
  return with_device(ordinal_of(device_number), [&](Device& device) -> Status {
    auto record = std::make_unique<InteropRecord>();
    TENURE_TRY(stream_of(device, record->async));
    *async = &record.release()->async;
    return {};
  });
}

int32_t __tgt_rtl_release_async_info(int32_t device_number, tgt_async_info* async) {
  const std::unique_ptr<InteropRecord> record(reinterpret_cast<InteropRecord*>(async));
  return __tgt_rtl_synchronize(ordinal_of(device_number), async);
}

int32_t __tgt_rtl_init_device_info(int32_t device_number, tgt_device_info* info,
                                   const char** error) {
  const int32_t status = with_device(ordinal_of(device_number), [&](Device& device) {
    const backend::Context::NativeHandles handles = device.context().native_handles();
    *info = {handles.context, handles.device};
    return Status();
  });
  *error = status == TGT_SUCCESS ? "" : "the device could not be opened";
  return status;
}
