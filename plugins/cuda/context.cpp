#include "plugins/cuda/context.h"

#include "common/device/program_memory.h"
#include "common/settings/settings.h"
#include "plugins/cuda/memory.h"
#include "plugins/cuda/module.h"
#include "plugins/cuda/stream.h"

namespace tenure::cuda {
namespace {

/// The driver refuses too large a size, and any heap size once a kernel has called malloc.
void set_limit(const PrimaryContext& context, CUlimit limit, std::optional<uint64_t> bytes,
               std::string_view variable) {
  if (!bytes)
    return;
  if (const Status set = TENURE_CUDA_IN(context, cuCtxSetLimit, limit, *bytes); !set)
    print_warning(fmt::format("ignoring {}={} on cuda device {}: {}", variable, *bytes,
                              context.device(), set.error().message));
}

}  // namespace

Result<std::unique_ptr<backend::Context>> Context::open(const Library& library, CUdevice device,
                                                        const DeviceProperties& properties) {
  PrimaryContext primary = TENURE_TRY(PrimaryContext::retain(library, device));
  set_limit(primary, CU_LIMIT_STACK_SIZE, settings().stack_size, "LIBOMPTARGET_STACK_SIZE");
  set_limit(primary, CU_LIMIT_MALLOC_HEAP_SIZE, settings().heap_size, "LIBOMPTARGET_HEAP_SIZE");
  return std::make_unique<Context>(std::move(primary), properties);
}

Result<std::unique_ptr<backend::Memory>> Context::allocate(size_t bytes, MemoryKind kind) {
  return allocate_memory(primary_, bytes, kind);
}

Result<std::unique_ptr<backend::Memory>> Context::pin(std::span<std::byte> host_memory) {
  return pin_memory(primary_, host_memory);
}

Result<std::unique_ptr<backend::Module>> Context::load(const Image& image) {
  return load_module(primary_, image, properties_.shared_bytes_per_block);
}

Result<std::unique_ptr<backend::Stream>> Context::create_stream() { return make_stream(*this); }

Result<std::unique_ptr<backend::Event>> Context::create_event() { return make_event(primary_); }

Result<bool> Context::is_foreign_device_memory(const void* address) {
  return !is_program_memory(address) &&
         TENURE_TRY(ask_about(primary_.library(), address)) == HostSide::kDevice;
}

backend::Context::NativeHandles Context::native_handles() {
  return {primary_.handle(), reinterpret_cast<void*>(static_cast<intptr_t>(primary_.device()))};
}

Status Context::connect_to(const Context& peer) {
  const CUdevice device = peer.primary_.device();
  const std::lock_guard lock(links_mutex_);
  if (links_.contains(device))
    return {};
  PrimaryContext reference = TENURE_TRY(PrimaryContext::retain(primary_.library(), device));
  OwnedPeerAccess access = TENURE_TRY(enable_access_to(reference));
  links_.emplace(device, PeerLink{std::move(reference), std::move(access)});
  return {};
}

Result<OwnedPeerAccess> Context::enable_access_to(const PrimaryContext& peer) const {
  const Library& library = primary_.library();
  int is_linked = 0;
  TENURE_TRY(
      TENURE_CUDA(library, cuDeviceCanAccessPeer, &is_linked, primary_.device(), peer.device()));
  if (is_linked == 0)
    return OwnedPeerAccess();

  return primary_.run([&]() -> Result<OwnedPeerAccess> {
    const CUresult result = library.cuCtxEnablePeerAccess(peer.handle(), 0);
    if (result == CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED || result == CUDA_ERROR_TOO_MANY_PEERS)
      return OwnedPeerAccess();
    TENURE_TRY(library.check(result, "cuCtxEnablePeerAccess"));
    return OwnedPeerAccess(peer.handle(), {&primary_});
  });
}

}  // namespace tenure::cuda
