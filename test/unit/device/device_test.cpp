#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <rapidcheck.h>

#include "common/device/device_info.h"
#include "fake_driver.h"

namespace tenure {
namespace {

using testing::HasSubstr;

constexpr size_t kMiB = 1 << 20;

class DeviceTest : public testing::Test {
 protected:
  DeviceAddress allocate(size_t bytes) {
    return device.allocate(bytes, MemoryKind::kDevice).value();
  }

  Stream& busy_stream() {
    Stream& stream = *device.acquire_stream().value();
    EXPECT_TRUE(stream.upload(DeviceAddress(), bytes_of(state)));
    return stream;
  }

  fake::State state;
  Report report;
  std::optional<DeviceInfo> info{std::in_place, "fake", std::make_unique<fake::Driver>(state),
                                 [this](Device& quiet) { quiet.add_to(report, nullptr); }};
  Device& device = *info->device(0).value();
};

TEST_F(DeviceTest, ReusesSmallAndLargeBlocks) {
  for (int round = 0; round < 3; ++round)
    for (const size_t bytes : {size_t{100}, 64 * kMiB})
      EXPECT_TRUE(device.free(allocate(bytes)));
  EXPECT_EQ(state.allocations, 2);
}

TEST_F(DeviceTest, EmptiesTheCacheBeforeItRefuses) {
  state.capacity = 100 * kMiB + 1;
  EXPECT_TRUE(device.free(allocate(60 * kMiB)));
  EXPECT_TRUE(device.free(allocate(64)));
  allocate(state.capacity);
  EXPECT_EQ(device.allocate(1, MemoryKind::kDevice).error().message,
            "allocating 1 byte on fake device 0: the fake is full");
}

TEST_F(DeviceTest, EverythingThatFitsIsAllocated) {
  constexpr size_t kAwkward = kMiB + 256;
  state.capacity = 100 * kAwkward;
  for (int block = 0; block < 100; ++block)
    ASSERT_TRUE(device.allocate(kAwkward, MemoryKind::kDevice)) << block;
}

TEST_F(DeviceTest, SizesThatCreepUpSettleOnOneBlock) {
  for (size_t bytes = kMiB + 256; bytes < kMiB + 100'000; bytes += 256)
    EXPECT_TRUE(device.free(allocate(bytes)));
  EXPECT_EQ(state.allocations, 2);
}

TEST_F(DeviceTest, ABlockThatAnotherThreadFreesMeanwhileIsNotKeptFromAFullDevice) {
  state.capacity = 100 * kMiB;
  const DeviceAddress other = allocate(50 * kMiB);
  // Just after the cache has been emptied.
  state.before_allocating = [&, calls = 0]() mutable {
    EXPECT_TRUE(++calls != 2 || device.free(other));
  };
  EXPECT_TRUE(device.allocate(70 * kMiB, MemoryKind::kDevice));
}

TEST_F(DeviceTest, APlacedAllocationIsKnownByItsOwnStart) {
  for (const uint32_t modulus : {16, 256, 4096}) {
    const DeviceAddress address =
        device.allocate(100, MemoryKind::kDevice, Requester::kRuntime, {modulus, 12}).value();
    EXPECT_EQ(address.value() % modulus, 12);
    EXPECT_EQ(device.find_allocation(address + 99)->range.start, address);
    EXPECT_FALSE(device.free(DeviceAddress(address.value() - 12)));
    EXPECT_TRUE(device.free(address));
  }
}

TEST_F(DeviceTest, RefusesBadFrees) {
  const DeviceAddress address = allocate(100);
  EXPECT_THAT(device.free(address + 8).error().message, HasSubstr("invalid free"));
  EXPECT_TRUE(device.free(address));
  EXPECT_THAT(device.free(address).error().message, HasSubstr("double free"));
}

TEST_F(DeviceTest, AnEarlyFreeWaitsForEveryStreamThatMayUseTheBlock) {
  const DeviceAddress address = allocate(100);
  Stream& first = busy_stream();
  Stream& second = busy_stream();
  EXPECT_TRUE(device.free(address));
  busy_stream();  // queued after the free, so no user
  EXPECT_TRUE(first.synchronize());
  EXPECT_NE(allocate(100), address);
  EXPECT_TRUE(second.synchronize());
  EXPECT_EQ(allocate(100), address);
  EXPECT_EQ(state.waits, 2);
}

TEST_F(DeviceTest, WorkFromBeforeAnAllocationDoesNotDelayItsFree) {
  busy_stream();
  const DeviceAddress address = allocate(100);
  EXPECT_TRUE(device.free(address));
  EXPECT_EQ(allocate(100), address);
}

TEST_F(DeviceTest, AProgramThatNeverWaitsHoldsBoundedMemory) {
  Stream& stream = busy_stream();
  for (int round = 0; round < 10000; ++round) {
    const DeviceAddress address = allocate(100);
    EXPECT_TRUE(stream.upload(address, bytes_of(round)));
    EXPECT_TRUE(device.free(address));
  }
  EXPECT_LT(state.allocations, 1100);
}

TEST_F(DeviceTest, AnEarlyUnloadWaitsForQueuedWork) {
  Module& module = *device.load(Image()).value();
  Stream& stream = busy_stream();
  device.unload(module);
  EXPECT_EQ(state.modules, 1);
  EXPECT_TRUE(stream.synchronize());
  EXPECT_EQ(state.modules, 0);
}

TEST_F(DeviceTest, AMarkBlocksOnlyOtherStreamsAndOnlyWhileUnfinished) {
  Event& event = *device.acquire_event().value();
  Stream& marked = busy_stream();
  Stream& other = busy_stream();
  marked.mark(event);
  EXPECT_TRUE(marked.wait(event));
  EXPECT_EQ(state.waits, 0);
  EXPECT_TRUE(other.wait(event));
  EXPECT_TRUE(other.wait(event));
  EXPECT_EQ(state.waits, 1);
}

TEST_F(DeviceTest, RangesShareAPin) {
  std::array<std::byte, 300> memory{};
  const std::span all(memory);
  const DeviceAddress outer = device.pin(all.first(200)).value();
  EXPECT_EQ(device.pin(all.subspan(50, 10)).value(), outer + 50);
  EXPECT_THAT(device.pin(all.subspan(150)).error().message, HasSubstr("overlaps"));
  EXPECT_TRUE(device.unpin(memory.data()));
  EXPECT_EQ(state.bytes_held, 200U);
  EXPECT_FALSE(device.unpin(memory.data()));
  EXPECT_TRUE(device.unpin(&memory[50]));
  EXPECT_EQ(state.bytes_held, 0U);
}

TEST_F(DeviceTest, ALaunchIsCheckedAgainstTheKernel) {
  const backend::Kernel kernel(
      {.name = "k", .max_threads_per_block = 64, .parameter_sizes = {{8, 4}}});
  Stream& stream = busy_stream();
  const uint64_t wide = 0;
  const Argument arguments[] = {Argument::of(wide), Argument::of(wide)};
  EXPECT_EQ(stream.launch({kernel, {}, arguments}).error().message,
            "launching k on fake device 0: argument 1 takes 4 bytes, and was given 8");
  EXPECT_THAT(stream.launch({kernel, {}, {}}).error().message, HasSubstr("takes 2 arguments"));
  EXPECT_THAT(stream.launch({kernel, {.threads = {65}}, arguments}).error().message,
              HasSubstr("limit of 64"));
}

TEST_F(DeviceTest, TeardownDrainsAndReclaimsWhatWasForgotten) {
  allocate(8000);
  const DeviceAddress freed_early = allocate(10);
  EXPECT_TRUE(device.load(Image()));
  EXPECT_TRUE(device.acquire_event());
  busy_stream();
  EXPECT_TRUE(device.free(freed_early));
  info.reset();
  EXPECT_EQ(state.waits, 1);
  EXPECT_EQ(state.bytes_held, 0U);
  EXPECT_EQ(state.modules, 0);
  ASSERT_EQ(report.left_by_program.size(), 3U);
  EXPECT_EQ(report.left_by_program[0].bytes, 8000U);
  EXPECT_EQ(report.left_by_program[1].kind, "event");
  EXPECT_EQ(report.left_by_program[2].kind, "stream");
}

size_t below(size_t limit) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange<size_t>(0, limit));
}

void use_at_random(MemoryPool& pool, const fake::State& state, MemoryPool::Limits limits) {
  std::map<DeviceAddress, std::pair<size_t, MemoryKind>> live;
  uint64_t live_bytes = 0;
  for (int step = 0; step < 60; ++step) {
    if (live.empty() || below(5) < 3) {
      const size_t bytes = 1 + below(size_t{1} << below(25));
      const auto kind = static_cast<MemoryKind>(below(kMemoryKinds));
      RC_ASSERT(live.try_emplace(pool.allocate({bytes, kind}).value(), bytes, kind).second);
      live_bytes += bytes;
    } else {
      const auto victim = std::next(live.begin(), below(live.size()));
      RC_ASSERT(pool.free(victim->first) == victim->second.first);
      RC_ASSERT(!pool.find(victim->first));
      live_bytes -= victim->second.first;
      live.erase(victim);
    }

    DeviceAddress end_of_previous;
    for (const auto& [address, block] : live) {
      RC_ASSERT(end_of_previous <= address);
      end_of_previous = address + block.first;
      RC_ASSERT(pool.find(address + (block.first - 1))->kind == block.second);
    }
    RC_ASSERT(pool.cached_bytes() <= (limits.largest_cached_block == 0 ? 0 : limits.cached_bytes));
    RC_ASSERT(state.bytes_held - pool.cached_bytes() <=
              live_bytes + live_bytes / 4 + 64 * live.size());
  }
  pool.empty_cache();
  RC_ASSERT(pool.cached_bytes() == 0U);
}

TEST(MemoryPoolProperty, BlocksAreApartAndTheCacheIsBounded) {
  EXPECT_TRUE(rc::check([] {
    fake::State state;
    fake::Context context(state);
    PendingWork pending;
    const MemoryPool::Limits limits{below(size_t{1} << below(27)),
                                    below(2) == 0 ? UINT64_MAX : below(3) * 8192};
    {
      MemoryPool pool(context, "fake device 0", pending, limits);
      use_at_random(pool, state, limits);
    }
    RC_ASSERT(state.bytes_held == 0U);
  }));
}

}  // namespace
}  // namespace tenure
