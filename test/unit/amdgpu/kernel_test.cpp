#include "plugins/amdgpu/kernel.h"

#include <gmock/gmock.h>

#include <array>
#include <bit>

namespace tenure::amdgpu {
namespace {

using testing::ElementsAre;

constexpr LaunchShape kShape{
    .blocks = {2, 3, 4}, .threads = {5, 6, 7}, .dynamic_shared_bytes = 100};
constexpr uint32_t kStackBytes = 16384;

AmdgpuKernelMetadata metadata() {
  return {.name = "k",
          .arguments = {{0, 1, "by_value"},
                        {4, 4, "by_value"},
                        {8, 4, "hidden_block_count_x"},
                        {12, 4, "hidden_block_count_z"},
                        {16, 2, "hidden_group_size_y"},
                        {18, 2, "hidden_grid_dims"},
                        {20, 4, "hidden_dynamic_lds_size"},
                        {24, 8, "hidden_hostcall_buffer"}},
          .argument_bytes = 32,
          .group_bytes = 24,
          .private_bytes = 48};
}

hsa_kernel_dispatch_packet_t dispatch(const AmdgpuKernelMetadata& metadata,
                                      const LaunchShape& shape, Order order = Order::kAny) {
  const Kernel kernel(metadata, DeviceAddress(0x1000), kStackBytes);
  Packet slot{};
  kernel.dispatch(shape, nullptr, order, {7}).publish(slot);
  return std::bit_cast<hsa_kernel_dispatch_packet_t>(slot);
}

TEST(Kernel, PutsEachArgumentWhereTheMetadataSays) {
  const Kernel kernel(metadata(), {}, kStackBytes);
  EXPECT_THAT(*kernel.properties().parameter_sizes, ElementsAre(1, 4));

  const uint64_t wider = 0x1122334455667788;
  const uint32_t exact = 0xcafe;
  const Argument arguments[] = {{Argument::of(wider).value, Argument::kDeclaredSize},
                                Argument::of(exact)};
  std::array<uint32_t, 9> words{};
  words.fill(~0U);
  kernel.write_arguments(std::as_writable_bytes(std::span(words)).first(kernel.argument_bytes()),
                         arguments, kShape, nullptr);
  EXPECT_THAT(words, ElementsAre(0x88, 0xcafe, 2, 4, 3 << 16 | 6, 100, 0, 0, ~0U));
}

TEST(Kernel, CountsTheGridInWorkItems) {
  EXPECT_THAT(dispatch(metadata(), kShape),
              testing::FieldsAre(0x1402, 3, 5, 6, 7, 0, 10, 18, 28, 48, 124, 0x1000, nullptr, 0,
                                 testing::FieldsAre(7)));
  EXPECT_EQ(dispatch(metadata(), {.blocks = {9}}).setup, 1);
  EXPECT_EQ(dispatch(metadata(), {.threads = {1, 2}}).setup, 2);
  EXPECT_EQ(dispatch(metadata(), {}, Order::kAfterEarlierPackets).header, 0x1502);
}

TEST(Kernel, AnUnboundedStackAlwaysGetsRoom) {
  AmdgpuKernelMetadata recursive = metadata();
  recursive.uses_dynamic_stack = true;
  EXPECT_EQ(dispatch(recursive, {}).private_segment_size, kStackBytes);
  recursive.private_bytes = 20000;
  EXPECT_EQ(dispatch(recursive, {}).private_segment_size, 20000 + kStackBytes);
}

TEST(Kernel, RefusesAGridThatThePacketCannotHold) {
  EXPECT_TRUE(Kernel::check_grid({.blocks = {1, 65537}, .threads = {1, 65535}}));
  EXPECT_FALSE(Kernel::check_grid({.blocks = {1, 65536}, .threads = {1, 65536}}));
}

}  // namespace
}  // namespace tenure::amdgpu
