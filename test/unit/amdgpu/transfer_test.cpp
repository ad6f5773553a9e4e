#include <algorithm>
#include <array>
#include <numeric>
#include <thread>

#include "common/device/large_transfers.h"
#include "dynamic_hsa/library.h"
#include "gpu_fixture.h"
#include "plugins/amdgpu/allocation.h"
#include "plugins/amdgpu/staging_pool.h"
#include "plugins/amdgpu/staging_ring.h"

namespace tenure::amdgpu {
namespace {

using Transfers = GpuTest;

/// ROCm then gives locked memory an address of its own, and keeps a record of it.
constexpr std::pair kWithoutSvm{"HSA_USE_SVM", "0"};

constexpr size_t kRingBytes = StagingRing::kMostBlocks * StagingRing::kBlockBytes;

/// No two nearby blocks of it are alike.
std::vector<uint32_t> numbers(size_t bytes) {
  std::vector<uint32_t> values(bytes / sizeof(uint32_t));
  std::iota(values.begin(), values.end(), 1);
  return values;
}

bool same(Bytes one, Bytes other) { return as_text(one) == as_text(other); }

TEST_F(Transfers, ALargeOneUsesOnlyBoundedBuffers) {
  open();
  std::vector<uint32_t> sent = numbers(3 * kRingBytes + 20);
  std::vector<uint32_t> received(sent.size());
  const DeviceAddress buffer = allocate(storage_of(sent).size());
  backend::Stream& stream = new_stream();
  must(stream.upload(buffer, storage_of(sent)));
  must(stream.download(storage_of(received), buffer));
  must(stream.synchronize());
  EXPECT_TRUE(same(storage_of(sent), storage_of(received)));
  EXPECT_LE(live(Resource::kAllocation), 1 + 2 * LargeTransfers::kMostThreads);
  EXPECT_EQ(live(Resource::kPin), 0U);
}

TEST_F(Transfers, MoreLargeOnesThanThereAreBuffersTakeTheirStreamsRing) {
  open();
  std::array<std::jthread, LargeTransfers::kMostThreads + 2> threads;
  for (std::jthread& thread : threads) {
    thread = std::jthread([&stream = new_stream(), buffer = allocate(kRingBytes + 4)] {
      std::vector<uint32_t> sent = numbers(kRingBytes + 4);
      std::vector<uint32_t> received(sent.size());
      must(stream.upload(buffer, storage_of(sent)));
      must(stream.download(storage_of(received), buffer));
      must(stream.synchronize());
      EXPECT_TRUE(same(storage_of(sent), storage_of(received)));
    });
  }
}

TEST_F(Transfers, OneThatWaitsForItsKernelHoldsUpNoOtherStream) {
  open();
  backend::Stream& slow = new_stream();
  backend::Stream& quick = new_stream();
  const DeviceAddress counter = new_counter(slow);
  const DeviceAddress other = new_counter(quick);
  int before = -1;
  int five = 5;
  hold(slow);
  must(slow.download(storage_of(before), counter));
  must(slow.upload(counter, storage_of(five)));
  must(add(slow, counter, 1));

  must(quick.upload(other, storage_of(five)));
  EXPECT_EQ(read(quick, other), 5);
  let_go();
  EXPECT_EQ(read(slow, counter), 6);
  EXPECT_EQ(before, 0);
}

TEST_F(Transfers, OneThatAnEventCoversGoesOnThoughNobodyWaitsForItsStream) {
  open();
  backend::Stream& stream = new_stream();
  const DeviceAddress counter = new_counter(stream);
  const auto event = must(gpu->context->create_event());
  int five = 5;
  hold(stream);
  must(stream.upload(counter, storage_of(five)));
  must(stream.record(*event));
  let_go();
  must(event->synchronize());
  EXPECT_EQ(read(new_stream(), counter), 5);
}

TEST_F(Transfers, OneThatIsRefusedAfterItsKernelFailsOnlyThatWait) {
  open();
  backend::Stream& stream = new_stream();
  const DeviceAddress counter = new_counter(stream);
  int value = -1;
  hold(stream);
  must(stream.download(storage_of(value), counter + 1));
  testing::internal::CaptureStderr();
  let_go();
  EXPECT_THAT(error_of(stream.synchronize()), testing::HasSubstr("hsa_amd_memory_async_copy"));
  EXPECT_THAT(testing::internal::GetCapturedStderr(), testing::HasSubstr("out of bounds"));
  EXPECT_EQ(value, -1);
  EXPECT_EQ(read(stream, counter), 0);
}

TEST_F(Transfers, TheHostsSideMayBeDeviceMemory) {
  open();
  backend::Stream& stream = new_stream();
  const DeviceAddress counter = new_counter(stream);
  const std::span foreign(allocate(sizeof(int)).pointer(), sizeof(int));
  EXPECT_TRUE(must(gpu->context->is_foreign_device_memory(foreign.data())));
  EXPECT_FALSE(
      must(gpu->context->is_foreign_device_memory(allocate(1, MemoryKind::kPinned).pointer())));
  must(add(stream, counter, 3));
  must(stream.download(foreign, counter));
  must(add(stream, counter, 3));
  must(stream.upload(counter, foreign));
  EXPECT_EQ(read(stream, counter), 3);
  EXPECT_THAT(error_of(new_stream(*gpu->peer).upload(counter, foreign)),
              testing::HasSubstr("is device memory that this GPU cannot reach"));
}

TEST_F(Transfers, MemoryThatAnotherLibraryLockedInPlaceIsRecognised) {
  open();
  const auto other = must(hsa::Library::open());
  std::vector<uint32_t> memory = numbers(1 << 18);
  const std::span host = storage_of(memory);
  void* address = nullptr;
  // Its middle is not locked, which no query shows.
  for (const std::span end : {host.first(100), host.last(100)})
    must(TENURE_HSA(*other, hsa_amd_memory_lock, end.data(), end.size(), nullptr, 0, &address));

  const DeviceAddress buffer = allocate(host.size());
  backend::Stream& stream = new_stream();
  must(stream.upload(buffer, host));
  EXPECT_EQ(live(Resource::kAllocation), 1U) << "it was staged";
  EXPECT_EQ(read(stream, buffer + 4000), 1001);
  const auto pin = must(gpu->context->pin(host.first(8)));
  EXPECT_EQ(pin->address(), DeviceAddress(host.data()));
  EXPECT_EQ(live(Resource::kPin), 0U);
  for (const std::span end : {host.first(100), host.last(100)})
    must(TENURE_HSA(*other, hsa_amd_memory_unlock, end.data()));
}

TEST_F(Transfers, PagesThatWerePinnedBeforeAreAsPinnedAsOthers) {
  open();
  std::vector<uint32_t> memory = numbers(400);
  const std::span host = storage_of(memory);
  must(gpu->context->pin(host.first(8)));
  must(gpu->context->pin(host.first(12)));
  const auto pin = must(gpu->context->pin(host.first(200)));
  EXPECT_THAT(error_of(gpu->context->pin(host)), testing::HasSubstr("pinned already"));

  // A staged upload would read the word before the kernel has changed it.
  backend::Stream& stream = new_stream();
  const DeviceAddress copy = new_counter(stream);
  hold(stream);
  must(add(stream, pin->address() + 40, 5));
  must(stream.upload(copy, host.subspan(40, 4)));
  let_go();
  EXPECT_EQ(read(stream, copy), 16);
}

TEST_F(Transfers, StreamsThatNobodyWaitsForGiveUpTheirStaging) {
  open();
  backend::Stream& first = new_stream();
  const DeviceAddress counter = new_counter(first);
  must(add(first, counter, 9));
  must(first.synchronize());

  std::vector<int> seen(2 * StagingPool::kMostBlocks + 1);
  for (int& value : seen)
    must(new_stream().download(storage_of(value), counter));
  EXPECT_EQ(live(Resource::kAllocation), 1 + StagingPool::kMostBlocks);
  for (const auto& stream : gpu->streams)
    must(stream->synchronize());
  EXPECT_THAT(seen, testing::Each(9));
}

TEST_F(Transfers, AnUploadSeesAnEarlierDownload) {
  open();
  backend::Stream& stream = new_stream();
  const DeviceAddress from = new_counter(stream);
  const DeviceAddress to = new_counter(stream);
  int bounce = 0;
  must(add(stream, from, 4));
  must(stream.download(storage_of(bounce), from));
  must(stream.upload(to, storage_of(bounce)));
  EXPECT_EQ(read(stream, to), 4);
}

TEST_F(Transfers, PinnedMemoryIsReadInTheStreamsOrder) {
  open();
  backend::Stream& stream = new_stream();
  const DeviceAddress copy = new_counter(stream);
  const DeviceAddress managed = allocate(sizeof(int), MemoryKind::kManaged);
  int& value = *new (managed.pointer()) int(1);
  hold(stream);
  must(add(stream, managed, 1));
  must(stream.upload(copy, storage_of(value)));
  let_go();
  EXPECT_EQ(read(stream, copy), 2);
}

TEST_F(Transfers, AboveTheAsyncLimitTheyFinishAtOnce) {
  open({{"LIBOMPTARGET_AMDGPU_MAX_ASYNC_COPY_BYTES", "3"}});
  backend::Stream& stream = new_stream();
  int value = -1;
  must(stream.download(storage_of(value), new_counter(stream)));
  EXPECT_EQ(value, 0);
}

TEST_F(Transfers, MemoryThatAnotherLibraryPinnedIsUsedAndStaysPinned) {
  open({kWithoutSvm});
  const auto other = must(hsa::Library::open());
  std::vector<uint32_t> memory = numbers(1 << 18);
  std::vector<uint32_t> expected = memory;
  const std::span host = storage_of(memory);
  const std::span locked = host.first(host.size() - 4096);
  void* alias = nullptr;
  must(TENURE_HSA(*other, hsa_amd_memory_lock, locked.data(), locked.size(), nullptr, 0, &alias));

  EXPECT_EQ(must(gpu->context->pin(locked.subspan(100)))->address(), DeviceAddress(alias) + 100);
  EXPECT_THAT(error_of(gpu->context->pin(host)), testing::HasSubstr("another library has pinned"));

  // Large and inside, small and inside, and reaching past the end.
  const DeviceAddress buffer = allocate(host.size());
  backend::Stream& stream = new_stream();
  for (const std::span part : {locked.subspan(4099), locked.subspan(7, 9), host.subspan(1)}) {
    must(stream.upload(buffer, part));
    must(stream.synchronize());
    std::fill(part.begin(), part.end(), std::byte{0});
    must(stream.download(part, buffer));
    must(stream.synchronize());
    EXPECT_TRUE(same(host, storage_of(expected)));
    if (part.size() == locked.size() - 4099) {
      EXPECT_EQ(live(Resource::kAllocation), 1U) << "it was staged";
    }
  }

  EXPECT_EQ(must(PointerInfo::of(*other, host.data())).type, HSA_EXT_POINTER_TYPE_LOCKED);
  must(TENURE_HSA(*other, hsa_amd_memory_unlock, locked.data()));
}

TEST_F(Transfers, APinnedRangeCanBeGivenByTheAddressThatGpusUse) {
  open({kWithoutSvm});
  std::vector<uint32_t> memory = numbers(400);
  const std::vector<uint32_t> original = memory;
  const auto pin = must(gpu->context->pin(storage_of(memory)));
  const std::span alias(pin->address().pointer(), storage_of(memory).size());
  ASSERT_NE(alias.data(), storage_of(memory).data());

  const DeviceAddress buffer = allocate(8);
  backend::Stream& stream = new_stream();
  must(stream.upload(buffer, alias.subspan(40, 8)));
  must(stream.download(alias.last(8), buffer));
  must(stream.synchronize());
  EXPECT_EQ(memory[98], original[10]);
  EXPECT_EQ(memory[99], original[11]);
}

TEST_F(Transfers, TwoGpusShareOnePin) {
  open({kWithoutSvm});
  std::vector<uint32_t> memory = numbers(8192);
  const std::span host = storage_of(memory);
  auto first = must(gpu->peer->pin(host.first(4096)));
  auto second = must(gpu->context->pin(host.subspan(8, 4)));
  EXPECT_EQ(second->address(), first->address() + 8);
  EXPECT_THAT(error_of(gpu->context->pin(host.subspan(4000))),
              testing::HasSubstr("pinned already"));

  first.reset();
  EXPECT_EQ(live(Resource::kPin), 1U);
  backend::Stream& stream = new_stream();
  must(add(stream, second->address(), 10));
  must(stream.synchronize());
  EXPECT_EQ(memory[2], 13U);
}

TEST_F(Transfers, BetweenGpus) {
  open();
  ASSERT_TRUE(gpu->driver->can_copy(0, 1));
  backend::Stream& stream = new_stream();
  const DeviceAddress from = new_counter(stream);
  const auto remote = must(gpu->peer->allocate(64, MemoryKind::kDevice));
  const auto event = must(gpu->context->create_event());
  must(add(stream, from, 6));
  must(stream.copy(*gpu->peer, remote->address() + 8, from, sizeof(int)));
  must(stream.record(*event));

  backend::Stream& elsewhere = new_stream(*gpu->peer);
  must(elsewhere.wait(*event));
  EXPECT_EQ(read(elsewhere, remote->address() + 8), 6);
}

TEST_F(Transfers, AFillTouchesOnlyItsRange) {
  open();
  backend::Stream& stream = new_stream();
  char pattern[] = {'a', 'b'};
  for (const size_t size : {size_t{6}, kRingBytes + 4}) {
    std::vector<char> contents(size + 4, '.');
    const DeviceAddress buffer = allocate(contents.size());
    must(stream.upload(buffer, storage_of(contents)));
    must(stream.fill({buffer + 2, size}, storage_of(pattern)));
    must(stream.download(storage_of(contents), buffer));
    must(stream.synchronize());

    std::string expected = "ab";
    while (expected.size() < size)
      expected += expected;
    EXPECT_TRUE(as_text(storage_of(contents)) == ".." + expected.substr(0, size) + "..") << size;
  }
}

TEST_F(Transfers, AnOversizedAllocationIsOutOfMemory) {
  open();
  EXPECT_EQ(gpu->context->allocate(size_t{1} << 50, MemoryKind::kDevice).error().kind,
            Error::Kind::kOutOfMemory);
}

}  // namespace
}  // namespace tenure::amdgpu
