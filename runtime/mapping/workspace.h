#pragma once

#include <array>
#include <memory>
#include <memory_resource>
#include <utility>
#include <vector>

#include "runtime/libraries/registry.h"
#include "runtime/mapping/address_cache.h"
#include "runtime/mapping/item.h"
#include "runtime/table/mapping.h"

namespace tenure::runtime {

/// The memory that one thread's constructs use again and again.
struct Workspace {
  /// A pointer to attach once everything is mapped.
  struct Attachment {
    size_t holder;  ///< The index of the item that pins the mapping around the pointer.
    DeviceAddress target;
    /// It points to nothing that is mapped, so it only gets its value.
    bool is_plain;
    bool is_on_its_way = false;
  };

  /// Bytes from the device that go to the host once they have arrived.
  struct Landing {
    Mapping* mapping;  ///< Pinned.
    Range host;
    const std::byte* staged;
  };

  /// Room for bytes that exist nowhere in the program. It lasts as long as the construct.
  std::byte* stage(size_t bytes) {
    has_staged = true;
    return static_cast<std::byte*>(staging.allocate(bytes, alignof(void*)));
  }

  /// Records of mappings go round, so that a warm region allocates none.
  std::unique_ptr<Mapping> take_mapping() {
    if (spare_mappings.empty()) [[unlikely]]
      return std::make_unique<Mapping>();
    std::unique_ptr<Mapping> mapping = std::move(spare_mappings.back());
    spare_mappings.pop_back();
    return mapping;
  }
  void keep_mapping(std::unique_ptr<Mapping> mapping) {
    constexpr size_t kMostSpareMappings = 1024;
    if (spare_mappings.size() < kMostSpareMappings)
      spare_mappings.push_back(std::move(mapping));
  }

  AddressCache<Registry::Kernel> kernels;
  /// See preserve().
  AddressCache<const char*> texts;
  std::vector<std::unique_ptr<Mapping>> spare_mappings;
  std::vector<Item> items;
  std::vector<Attachment> attachments;
  std::vector<Landing> landings;
  std::vector<uint64_t> arguments;
  std::vector<DeviceAddress> private_memory;

  bool has_staged = false;
  std::array<std::byte, size_t{64} << 10> staging_buffer;
  std::pmr::monotonic_buffer_resource staging{staging_buffer.data(), staging_buffer.size()};
};

/// This thread's workspace, for the length of one construct. A construct within another, as when a
/// kernel on the host device calls exit(), gets one of its own.
class BorrowedWorkspace {
 public:
  BorrowedWorkspace() : workspace_(std::exchange(idle_, nullptr)) {
    if (workspace_ == nullptr) [[unlikely]]
      workspace_ = create();
  }
  BorrowedWorkspace(const BorrowedWorkspace&) = delete;
  ~BorrowedWorkspace() {
    workspace_->items.clear();
    if (idle_ != nullptr || workspace_->has_staged || is_oversized()) [[unlikely]]
      tidy_and_return();
    else
      idle_ = workspace_;
  }

  Workspace& operator*() const { return *workspace_; }
  Workspace* operator->() const { return workspace_; }

 private:
  bool is_oversized() const {
    constexpr size_t kMostKeptBytes = size_t{4} << 20;
    return workspace_->items.capacity() * sizeof(Item) > kMostKeptBytes;
  }
  static Workspace* create();
  void tidy_and_return();

  // A thread_local with a destructor would be gone when the main thread's exit handlers offload.
  [[gnu::tls_model("initial-exec")]] static inline constinit thread_local Workspace* idle_ =
      nullptr;
  Workspace* workspace_;
};

}  // namespace tenure::runtime
