#pragma once

#include <array>
#include <memory>
#include <memory_resource>
#include <span>
#include <utility>
#include <vector>

#include "runtime/item.h"
#include "runtime/kernel_cache.h"
#include "runtime/mapping.h"

namespace tenure::runtime {

/// The memory that one thread's constructs use again and again.
struct Workspace {
  /// A pointer to attach once everything is mapped.
  struct Attachment {
    size_t holder;  ///< The index of the item that pins the mapping around the pointer.
    DeviceAddress target;
  };

  /// A host pointer that a copy from the device is going to overwrite.
  struct SavedPointer {
    HostAddress address;
    HostAddress value;
  };

  /// Bytes for the device that exist nowhere in the program. They last as long as the construct.
  std::byte* stage(size_t bytes) {
    has_staged = true;
    return static_cast<std::byte*>(staging.allocate(bytes, alignof(void*)));
  }

  KernelCache kernels;
  MappingPool mappings;
  std::vector<Item> items;
  std::vector<Attachment> attachments;
  std::vector<std::pair<HostAddress, DeviceAddress>> overwritten;
  std::vector<SavedPointer> saved_pointers;
  std::vector<void*> arguments;
  std::vector<ptrdiff_t> zero_offsets;
  std::vector<DeviceAddress> private_memory;

  bool has_staged = false;
  std::array<std::byte, size_t{16} << 10> staging_buffer;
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
    return std::as_bytes(std::span(workspace_->items)).size() > kMostKeptBytes;
  }
  static Workspace* create();
  void tidy_and_return();

  // A thread_local with a destructor would be gone when the main thread's exit handlers offload.
  [[gnu::tls_model("initial-exec")]] static inline constinit thread_local Workspace* idle_ =
      nullptr;
  Workspace* workspace_;
};

}  // namespace tenure::runtime
