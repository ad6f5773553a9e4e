#pragma once

#include <map>
#include <mutex>

#include "common/device/backend.h"
#include "common/device/large_transfers.h"
#include "plugins/cuda/handles.h"
#include "plugins/cuda/primary_context.h"

namespace tenure::cuda {

class Context final : public backend::Context {
 public:
  static Result<std::unique_ptr<backend::Context>> open(const Library& library, CUdevice device,
                                                        const DeviceProperties& properties);
  Context(PrimaryContext primary, const DeviceProperties& properties)
      : primary_(std::move(primary)), properties_(properties) {}

  Result<std::unique_ptr<backend::Memory>> allocate(size_t bytes, MemoryKind kind) override;
  Result<std::unique_ptr<backend::Memory>> pin(std::span<std::byte> host_memory) override;
  Result<std::unique_ptr<backend::Module>> load(const Image& image) override;
  Result<std::unique_ptr<backend::Stream>> create_stream() override;
  Result<std::unique_ptr<backend::Event>> create_event() override;
  Result<bool> is_foreign_device_memory(const void* address) override;
  NativeHandles native_handles() override;

  const PrimaryContext& primary() const { return primary_; }
  LargeTransfers& large_transfers() { return large_transfers_; }

  /// Lets copies to `peer` take the direct link, if there is one. Otherwise the driver passes them
  /// through host memory.
  Status connect_to(const Context& peer);

 private:
  struct PeerLink {
    /// Turning access off names the peer's context, which its own device may have let go by then.
    PrimaryContext peer;
    /// Empty if there is no link, or if the program turned it on.
    OwnedPeerAccess access;
  };

  Result<OwnedPeerAccess> enable_access_to(const PrimaryContext& peer) const;

  PrimaryContext primary_;
  const DeviceProperties& properties_;
  std::mutex links_mutex_;
  std::map<CUdevice, PeerLink> links_;
  LargeTransfers large_transfers_{*this};
};

}  // namespace tenure::cuda
