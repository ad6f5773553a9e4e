#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <bit>

#include "sim/core/atomics.h"
#include "sim/core/driver.h"
#include "sim/core/floats.h"
#include "sim/core/handles.h"
#include "sim/core/memory_view.h"

namespace tenure::sim {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

class MemoryTest : public testing::Test {
 protected:
  /// "ok", or the headline of the diagnosis.
  std::string touch(Address address, uint64_t bytes, Access access = Access::kRead) {
    return view.translate(address, bytes, access) != nullptr
               ? "ok"
               : view.explain(address, bytes, access).headline();
  }

  Driver driver{Vendor::kNvidia, {.devices = 2, .memory_bytes = 1000}};
  Memory& memory = driver.memory();
  MemoryView view{memory, 0};
};

TEST_F(MemoryTest, ChecksBothEndsToTheByte) {
  const Address base = memory.allocate({.bytes = 100})->base;
  EXPECT_GE(base, kHostAddressEnd);
  EXPECT_EQ(touch(base, 100), "ok");
  EXPECT_THAT(touch(base + 97, 4), StartsWith("out of bounds"));
  EXPECT_THAT(touch(base + 100, 1), StartsWith("out of bounds"));
  EXPECT_THAT(touch(base - 1, 1), StartsWith("out of bounds"));
  EXPECT_THAT(touch(base + 1, UINT64_MAX), StartsWith("out of bounds"));
  EXPECT_THAT(touch(8, 4), StartsWith("null pointer"));
  EXPECT_THAT(touch(UINT64_MAX - 7, 4), testing::HasSubstr("wild pointer"));
}

TEST_F(MemoryTest, AViewSeesAFreeAtOnce) {
  const AllocationPtr first = memory.allocate({.bytes = 100});
  EXPECT_EQ(touch(first->base, 4), "ok");
  EXPECT_TRUE(memory.free(*first));
  EXPECT_NE(memory.allocate({.bytes = 100})->base, first->base);
  EXPECT_THAT(touch(first->base, 4), StartsWith("use after free"));
  EXPECT_FALSE(memory.free(*first));
  EXPECT_THAT(memory.explain_free(first->base).headline(), StartsWith("double free"));
  EXPECT_THAT(memory.explain_free(first->base + 8).headline(), StartsWith("invalid free"));
}

TEST_F(MemoryTest, SeesThroughAPool) {
  const Address base = memory.allocate({.bytes = 256})->base;
  EXPECT_TRUE(memory.mark_usable(base, 40));
  EXPECT_EQ(touch(base + 36, 4), "ok");
  EXPECT_THAT(view.explain(base + 40, 4, Access::kRead).nearby, HasSubstr("of 40 bytes"));
  EXPECT_TRUE(memory.mark_usable(base, 0));
  EXPECT_THAT(touch(base, 4), StartsWith("use after free"));
  EXPECT_FALSE(memory.mark_usable(base, 0));
  EXPECT_TRUE(memory.mark_usable(base, 256));
  EXPECT_EQ(touch(base + 252, 4), "ok");
}

TEST_F(MemoryTest, EachDeviceHasItsOwnCapacity) {
  const AllocationPtr all = memory.allocate({.bytes = 1000});
  EXPECT_EQ(memory.allocate({.bytes = 1}), nullptr);
  EXPECT_NE(memory.allocate({.device = 1, .bytes = 1000}), nullptr);
  memory.free(*all);
  EXPECT_EQ(memory.available(0), 1000);
  EXPECT_EQ(memory.allocate({.kind = MemoryKind::kPinned, .bytes = UINT64_MAX}), nullptr);
}

TEST_F(MemoryTest, HonoursAccessRights) {
  const Address other = memory.allocate({.device = 1, .bytes = 8})->base;
  EXPECT_THAT(touch(other, 4), StartsWith("wrong device"));
  memory.set_peer_access(0, 1, true);
  EXPECT_EQ(touch(other, 4), "ok");

  const Address constant = memory.allocate({.bytes = 8, .writable = false})->base;
  EXPECT_EQ(touch(constant, 4), "ok");
  EXPECT_THAT(touch(constant, 4, Access::kWrite), StartsWith("read-only"));

  const AllocationPtr pinned = memory.allocate({.kind = MemoryKind::kPinned, .bytes = 8});
  EXPECT_THAT(touch(pinned->base, 4), StartsWith("host memory"));
  pinned->accessible |= only_device(0);
  EXPECT_EQ(touch(pinned->base, 4), "ok");
}

TEST_F(MemoryTest, HostMemoryNeedsRegisteringUnlessUnified) {
  int values[2] = {};
  const auto address = reinterpret_cast<Address>(values);
  EXPECT_THAT(touch(address, 4), StartsWith("host memory"));
  const AllocationPtr range =
      memory.register_host(values, 8, kAllDevices, Memory::HostAddress::kSame);
  EXPECT_EQ(touch(address + 4, 4), "ok");
  EXPECT_EQ(memory.register_host(values + 1, 4, kAllDevices, Memory::HostAddress::kSame), nullptr);
  const Address alias =
      memory.register_host(values, 8, kAllDevices, Memory::HostAddress::kAlias)->base;
  EXPECT_EQ(view.translate(alias, 4, Access::kRead), reinterpret_cast<std::byte*>(values));

  memory.free(*range);
  EXPECT_THAT(touch(address, 4), StartsWith("host memory"));
  memory.set_unified(true);
  EXPECT_EQ(touch(address, 4), "ok");
  EXPECT_THAT(touch(8, 4), StartsWith("null pointer"));
}

TEST(Diagnosis, NamesTheRegion) {
  EXPECT_EQ(describe_kernel("__omp_offloading_fe00_51_my_l2_norm_l42"),
            "the target region in my_l2_norm at line 42");
  EXPECT_EQ(describe_kernel("__omp_offloading_1_2__Z3fooPi_l7_1"),
            "the target region in foo(int*) at line 7");
  EXPECT_EQ(describe_kernel("__omp_offloading_"), "kernel __omp_offloading_");
  EXPECT_EQ(describe_kernel("scale"), "kernel scale");
}

TEST(Handles, ADestroyedOneIsAViolation) {
  Audit audit;
  HandleTable<int> table(audit, "stream");
  const uint64_t handle = table.add(std::make_shared<int>(7));
  EXPECT_EQ(*table.find(handle, "use"), 7);
  EXPECT_EQ(audit.live("stream"), 1);
  EXPECT_NE(table.remove(handle, "destroy"), nullptr);
  EXPECT_NE(table.add(std::make_shared<int>(8)), handle);
  EXPECT_EQ(table.remove(handle, "destroy"), nullptr);
  EXPECT_EQ(audit.live("stream"), 1);
  EXPECT_THAT(audit.violations(), ElementsAre(StartsWith("destroy: unknown or destroyed stream")));
}

TEST(Driver, FailsTheChosenCallOnlyAndCountsAll) {
  Driver driver(Vendor::kAmd, {.failing_call = 2});
  EXPECT_EQ(driver.admit("a"), Admission::kProceed);
  EXPECT_EQ(driver.admit("b"), Admission::kFail);
  EXPECT_EQ(driver.admit("a"), Admission::kProceed);
  EXPECT_THAT(driver.audit().report("hsa"), HasSubstr(R"("calls":{"a":2,"b":1})"));
}

TEST(Workers, RunEachBlockOnceAndStopWhenAsked) {
  Workers workers(4);
  uint64_t sum = 0;
  EXPECT_TRUE(workers.run(10'000, [&](BlockQueue& queue) {
    while (const std::optional<uint64_t> block = queue.next())
      atomic_update<uint64_t>(reinterpret_cast<std::byte*>(&sum),
                              [&](uint64_t old) { return old + *block; });
  }));
  EXPECT_EQ(sum, 49'995'000);
  EXPECT_FALSE(workers.run(UINT64_MAX, [](BlockQueue& queue) {
    while (queue.next())
      queue.stop();
  }));
}

TEST(Floats, EveryHalfSurvivesTheRoundTrip) {
  for (uint32_t bits = 0; bits <= UINT16_MAX; ++bits) {
    if (const float value = half_to_float(bits); !std::isnan(value)) {
      ASSERT_EQ(to_half(value), bits);
    }
    if (const float value = bfloat_to_float(bits); !std::isnan(value)) {
      ASSERT_EQ(to_bfloat(value), bits);
    }
  }
  EXPECT_EQ(half_to_float(0x3555), 0x1.554p-2F);
  EXPECT_EQ(half_to_float(1), 0x1p-24F);
}

TEST(Floats, NarrowingRoundsOnce) {
  EXPECT_EQ(to_half(1 + 0x1p-11), 0x3C00);
  EXPECT_EQ(to_half(1 + 0x1p-11 + 0x1p-40), 0x3C01);
  EXPECT_EQ(to_half(1 + 0x3p-11), 0x3C02);
  EXPECT_EQ(to_half(65520), 0x7C00);
  EXPECT_EQ(to_half(1e300, Rounding::kTowardZero), 0x7BFF);
  EXPECT_EQ(to_half(-1e300, Rounding::kUp), 0xFBFF);
  EXPECT_EQ(to_half(-1e-300, Rounding::kDown), 0x8001);
  EXPECT_EQ(to_half(0x1p-25), 0);
}

TEST(Floats, RoundsInEachMode) {
  const auto third = [](Rounding rounding) {
    return std::bit_cast<uint32_t>(rounded(rounding, std::divides(), -1.0F, 3.0F));
  };
  EXPECT_EQ(third(Rounding::kUp), 0xBEAAAAAA);
  EXPECT_EQ(third(Rounding::kDown), 0xBEAAAAAB);
  EXPECT_EQ(third(Rounding::kTowardZero), 0xBEAAAAAA);
  EXPECT_EQ(third(Rounding::kNearestEven), 0xBEAAAAAB);
}

}  // namespace
}  // namespace tenure::sim
