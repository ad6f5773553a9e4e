#include "plugins/amdgpu/kernel.h"

#include <algorithm>
#include <cstring>
#include <iterator>
#include <string_view>

namespace tenure::amdgpu {
namespace {

/// The hidden arguments that are not zero, all from code object version 5 on. Global offsets and
/// remainders are zero, because a grid is whole blocks from the origin. The others ask for services
/// of HIP or OpenCL, and are listed for any kernel that the compiler could not see through.
constexpr std::string_view kHiddenKinds[] = {
    "hidden_block_count_x", "hidden_block_count_y",    "hidden_block_count_z",
    "hidden_group_size_x",  "hidden_group_size_y",     "hidden_group_size_z",
    "hidden_grid_dims",     "hidden_dynamic_lds_size", "hidden_queue_ptr",
};

uint16_t dimensions(const LaunchShape& shape) {
  if (shape.blocks.z > 1 || shape.threads.z > 1)
    return 3;
  return shape.blocks.y > 1 || shape.threads.y > 1 ? 2 : 1;
}

backend::KernelProperties properties_of(const AmdgpuKernelMetadata& metadata) {
  std::vector<uint32_t> sizes;
  std::vector<uint32_t> offsets;
  for (const AmdgpuArgument& argument : metadata.arguments) {
    if (!argument.is_hidden()) {
      sizes.push_back(argument.size);
      offsets.push_back(argument.offset);
    }
  }
  return {.name = metadata.name,
          .max_threads_per_block = metadata.max_workgroup_size,
          .static_shared_bytes = metadata.group_bytes,
          .parameter_sizes = std::move(sizes),
          .parameter_offsets = std::move(offsets)};
}

/// As in LLVM, the size for a stack that the compiler could not bound includes the frames that it
/// could. But if those take all of it, as they can at -O0, it comes on top.
uint32_t private_bytes_of(const AmdgpuKernelMetadata& metadata, uint32_t dynamic_stack_bytes) {
  if (!metadata.uses_dynamic_stack)
    return metadata.private_bytes;
  const uint64_t fixed = metadata.private_bytes < dynamic_stack_bytes ? 0 : metadata.private_bytes;
  return std::min<uint64_t>(fixed + dynamic_stack_bytes, UINT32_MAX);
}

void store(std::byte* to, const void* from, size_t bytes) {
  // Nearly every argument has this size, and then needs no call.
  if (bytes == sizeof(uint64_t)) [[likely]]
    std::memcpy(to, from, sizeof(uint64_t));
  else
    std::memcpy(to, from, bytes);
}

}  // namespace

Kernel::Kernel(const AmdgpuKernelMetadata& metadata, DeviceAddress descriptor,
               uint32_t dynamic_stack_bytes)
    : backend::Kernel(properties_of(metadata)),
      descriptor_(descriptor),
      // Scalar loads may read past the last argument, and a kernel with none still gets a block.
      argument_bytes_(std::max<size_t>((size_t{metadata.argument_bytes} + 15) / 16 * 16, 16)),
      private_bytes_(private_bytes_of(metadata, dynamic_stack_bytes)) {
  for (const AmdgpuArgument& argument : metadata.arguments) {
    const size_t which =
        std::find(std::begin(kHiddenKinds), std::end(kHiddenKinds), argument.kind) - kHiddenKinds;
    if (!argument.is_hidden())
      explicit_slots_.push_back({argument.offset, argument.size});
    else if (which != std::size(kHiddenKinds))
      hidden_slots_.push_back(
          {{argument.offset, std::min<uint32_t>(argument.size, sizeof(uint64_t))}, which});
  }
}

Status Kernel::check_grid(const LaunchShape& shape) {
  const auto& [blocks, threads, shared_bytes] = shape;
  const uint64_t longest = std::max({uint64_t{blocks.x} * threads.x, uint64_t{blocks.y} * threads.y,
                                     uint64_t{blocks.z} * threads.z});
  if (longest > UINT32_MAX) [[unlikely]]
    return fail("the grid has {} threads in one dimension, and the limit is {}", longest,
                UINT32_MAX);
  return {};
}

void Kernel::write_arguments(std::span<std::byte> block, std::span<const Argument> arguments,
                             const LaunchShape& shape, const hsa_queue_t* queue) const {
  std::memset(block.data(), 0, block.size());
  for (size_t index = 0; index < std::min(arguments.size(), explicit_slots_.size()); ++index) {
    const auto [offset, size] = explicit_slots_[index];
    const Argument& argument = arguments[index];
    store(&block[offset], argument.value,
          argument.size == Argument::kDeclaredSize ? size : std::min<size_t>(argument.size, size));
  }

  // In the order of kHiddenKinds. Both processors are little-endian, so a narrow slot takes the
  // first bytes.
  const auto& [blocks, threads, shared_bytes] = shape;
  const uint64_t values[] = {blocks.x,          blocks.y,     blocks.z,
                             threads.x,         threads.y,    threads.z,
                             dimensions(shape), shared_bytes, reinterpret_cast<uintptr_t>(queue)};
  static_assert(std::size(values) == std::size(kHiddenKinds));
  for (const HiddenSlot& slot : hidden_slots_)
    store(&block[slot.offset], &values[slot.which], slot.size);
}

Packet Kernel::dispatch(const LaunchShape& shape, std::byte* arguments, Order order,
                        hsa_signal_t done) const {
  const auto& [blocks, threads, shared_bytes] = shape;
  // System scope, since the host and the copy engines write before it and read after it.
  return Packet::of(hsa_kernel_dispatch_packet_t{
      .header = packet_header(HSA_PACKET_TYPE_KERNEL_DISPATCH, HSA_FENCE_SCOPE_SYSTEM, order),
      .setup = dimensions(shape),
      .workgroup_size_x = static_cast<uint16_t>(threads.x),
      .workgroup_size_y = static_cast<uint16_t>(threads.y),
      .workgroup_size_z = static_cast<uint16_t>(threads.z),
      .grid_size_x = blocks.x * threads.x,
      .grid_size_y = blocks.y * threads.y,
      .grid_size_z = blocks.z * threads.z,
      .private_segment_size = private_bytes_,
      .group_segment_size = properties().static_shared_bytes + shared_bytes,
      .kernel_object = descriptor_.value(),
      .kernarg_address = arguments,
      .completion_signal = done});
}

}  // namespace tenure::amdgpu
