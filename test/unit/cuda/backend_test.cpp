// What OpenMP programs seldom or never reach. It runs on the software GPU, and on hardware through
// scripts/hardware-check.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <numeric>
#include <thread>

#include "common/device/large_transfers.h"
#include "common/ownership/ledger.h"
#include "plugins/cuda/backlog.h"
#include "plugins/cuda/driver.h"

namespace tenure::cuda {
namespace {

using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

// `add` puts its sum through the dynamic shared memory at `offset`.
constexpr std::string_view kPtx = R"(
.version 7.0
.target sm_70
.address_size 64
.extern .shared .align 4 .b8 dynamic[];
.visible .global .align 4 .u32 seven = 7;
.visible .entry add(.param .u64 word, .param .u32 amount, .param .u64 offset) {
  .reg .u64 %a<4>;
  .reg .u32 %r<4>;
  ld.param.u64 %a0, [word];
  ld.param.u32 %r0, [amount];
  ld.param.u64 %a1, [offset];
  mov.u64 %a2, dynamic;
  add.u64 %a2, %a2, %a1;
  ld.u32 %r1, [%a0];
  add.u32 %r2, %r1, %r0;
  st.shared.u32 [%a2], %r2;
  ld.shared.u32 %r3, [%a2];
  st.u32 [%a0], %r3;
  ret;
})";

template <class T>
T must(Result<T> result) {
  if (!result)
    throw std::runtime_error(result.error().message);
  return detail::take_value(result);
}

template <class Words>
std::span<std::byte> raw(Words& words) {
  return std::as_writable_bytes(std::span(words));
}

Image image_of(std::string_view ptx) { return must(Image::parse(std::as_bytes(std::span(ptx)))); }

class Backend : public testing::Test {
 protected:
  static void TearDownTestSuite() {
    for (const Ledger::Tally& tally : ledger().totals())
      EXPECT_EQ(tally.acquired, tally.released);
  }

  Status queue_add(DeviceAddress word, uint32_t amount, uint32_t shared_bytes = 4) {
    const uint64_t offset = shared_bytes - 4;
    const Argument arguments[] = {Argument::of(word), Argument::of(amount), Argument::of(offset)};
    return stream_->launch({*add_, {.dynamic_shared_bytes = shared_bytes}, arguments});
  }

  static std::vector<uint32_t> read(backend::Stream& stream, DeviceAddress from, size_t count) {
    std::vector<uint32_t> words(count);
    must(stream.download(raw(words), from));
    must(stream.synchronize());
    return words;
  }
  std::vector<uint32_t> read(size_t count) { return read(*stream_, start_, count); }

  std::unique_ptr<backend::Driver> driver_ = must(open_driver());
  std::unique_ptr<backend::Context> context_ = must(driver_->open(0));
  std::unique_ptr<backend::Memory> memory_ = must(context_->allocate(1 << 20, MemoryKind::kDevice));
  DeviceAddress start_ = memory_->address();
  std::unique_ptr<backend::Module> module_ = must(context_->load(image_of(kPtx)));
  std::unique_ptr<backend::Kernel> add_ = must(module_->find_kernel("add"));
  std::unique_ptr<backend::Stream> stream_ = must(context_->create_stream());
  std::vector<uint32_t> one_ = {1};
};

TEST_F(Backend, LoadsPtxThatNoNulEnds) {
  const std::string followed = std::string(kPtx) + " not PTX";
  const auto module = must(context_->load(image_of({followed.data(), kPtx.size()})));
  EXPECT_THAT(read(*stream_, must(module->find_global("seven"))->start, 1), ElementsAre(7));
  EXPECT_EQ(must(module->find_global("eight")), std::nullopt);
  EXPECT_EQ(must(module->find_kernel("subtract")), nullptr);
}

TEST_F(Backend, KnowsAKernelsParameters) {
  if (must(Library::open()).cuFuncGetParamInfo == nullptr)
    GTEST_SKIP() << "the driver is older than CUDA 12.4";
  EXPECT_THAT(add_->properties().parameter_sizes, testing::Optional(ElementsAre(8, 4, 8)));
  EXPECT_THAT(add_->properties().parameter_offsets, ElementsAre(0, 8, 16));
}

TEST_F(Backend, GivesTheCompilersLogForBadPtx) {
  std::string bad(kPtx);
  bad.replace(bad.find("add.u32"), 3, "frobnicate");
  EXPECT_THAT(context_->load(image_of(bad)).error().message, HasSubstr("frobnicate"));
}

TEST_F(Backend, GrantsAllOfTheDevicesSharedMemory) {
  const uint32_t most = driver_->devices()[0].shared_bytes_per_block;
  ASSERT_GT(most, 48 << 10);
  must(stream_->upload(start_, raw(one_)));
  must(queue_add(start_, 2, most));
  EXPECT_THAT(read(1), ElementsAre(3));
}

TEST_F(Backend, FillsWithEachWidth) {
  must(stream_->fill({start_, 12}, bytes_of(uint32_t{0x01020304})));
  must(stream_->fill({start_ + 4, 6}, bytes_of(uint16_t{0x0506})));
  must(stream_->fill({start_ + 5, 2}, bytes_of(uint8_t{0x07})));
  EXPECT_THAT(read(3), ElementsAre(0x01020304, 0x05070706, 0x01020506));
}

TEST_F(Backend, LaterWorkSeesWhatADownloadWrote) {
  const auto pinned = must(context_->allocate(4, MemoryKind::kPinned));
  const std::span<std::byte> word(pinned->address().pointer(), 4);
  must(stream_->upload(start_, raw(one_)));
  must(stream_->download(word, start_));
  must(queue_add(pinned->address(), 10));
  must(stream_->download(word, pinned->address()));
  must(stream_->upload(start_ + 4, word));
  EXPECT_THAT(read(2), ElementsAre(1, 11));
}

TEST_F(Backend, ReadsAPageableSourceBeforeItReturns) {
  std::vector<uint32_t> word = {1};
  must(stream_->upload(start_, raw(word)));
  must(queue_add(start_, 1));
  word[0] = 3;
  must(stream_->upload(start_ + 4, raw(word)));
  word[0] = 4;
  EXPECT_THAT(read(2), ElementsAre(2, 3));
  must(stream_->upload(start_, raw(word)));
  word[0] = 5;
  EXPECT_THAT(read(1), ElementsAre(4));
}

TEST_F(Backend, AnUploadSeesWhatAnEarlierKernelWrote) {
  const auto pinned = must(context_->allocate(4, MemoryKind::kPinned));
  const std::span<std::byte> word(pinned->address().pointer(), 4);
  std::ranges::fill(word, std::byte{0});
  must(queue_add(pinned->address(), 9));
  must(stream_->upload(start_, word));
  EXPECT_THAT(read(1), ElementsAre(9));
}

TEST_F(Backend, AnEventCoversTheCopiesBeforeIt) {
  const auto event = must(context_->create_event());
  const auto other = must(context_->create_stream());
  must(stream_->upload(start_, raw(one_)));
  must(stream_->record(*event));
  must(other->wait(*event));
  EXPECT_THAT(read(*other, start_, 1), ElementsAre(1));

  std::vector<uint32_t> word(1);
  must(stream_->download(raw(word), start_));
  must(stream_->record(*event));
  must(event->synchronize());
  EXPECT_THAT(word, ElementsAre(1));
}

TEST_F(Backend, CopiesOutgrowTheBacklogWhileAnotherThreadWaits) {
  const std::jthread bystander([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      must(stream_->synchronize());
      std::this_thread::yield();
    }
  });
  for (const size_t piece :
       {size_t{4}, size_t{1000}, Backlog::kLargestCopy, Backlog::kLargestCopy + 4}) {
    const size_t bytes = std::min<size_t>(2000, (1 << 20) / piece) * piece;
    std::vector<uint32_t> sent(bytes / 4);
    std::vector<uint32_t> received(bytes / 4);
    std::iota(sent.begin(), sent.end(), piece);
    for (size_t at = 0; at < bytes; at += piece)
      must(stream_->upload(start_ + at, raw(sent).subspan(at, piece)));
    for (size_t at = 0; at < bytes; at += piece)
      must(stream_->download(raw(received).subspan(at, piece), start_ + at));
    while (!must(stream_->is_done()))
      std::this_thread::yield();
    EXPECT_TRUE(received == sent) << "in pieces of " << piece;
  }
}

TEST_F(Backend, TheThreadThatQueuedACopyLearnsOfItsFailure) {
  must(stream_->upload(start_ + ((1 << 20) - 1), raw(one_)));
  std::jthread([&] { EXPECT_FALSE(stream_->synchronize()); }).join();
  EXPECT_THAT(stream_->synchronize().error().message, HasSubstr("cuMemcpyHtoDAsync"));
  must(stream_->upload(start_, raw(one_)));
  EXPECT_THAT(read(1), ElementsAre(1));
}

TEST_F(Backend, CopiesToAPeerThatIsClosedFirst) {
  if (driver_->devices().size() < 2)
    GTEST_SKIP() << "this machine has one GPU";
  const auto peer = must(driver_->open(1));
  const auto far = must(peer->allocate(400, MemoryKind::kDevice));
  must(stream_->fill({start_, 400}, raw(one_)));
  must(stream_->copy(*peer, far->address(), start_, 400));
  must(stream_->synchronize());
  EXPECT_THAT(read(*must(peer->create_stream()), far->address(), 100), Each(1));
}

// It shows only while another library keeps both contexts alive.
TEST_F(Backend, TurnsPeerAccessOffAgain) {
  const Library other = must(Library::open());
  int is_linked = 0;
  if (other.cuDeviceCanAccessPeer(&is_linked, 0, 1) != CUDA_SUCCESS || is_linked == 0)
    GTEST_SKIP() << "this machine has no two GPUs with a link";
  const PrimaryContext near = must(PrimaryContext::retain(other, 0));
  const PrimaryContext far = must(PrimaryContext::retain(other, 1));
  const auto enable = [&] {
    return near.run(
        [&]() -> Result<CUresult> { return other.cuCtxEnablePeerAccess(far.handle(), 0); });
  };
  {
    const auto peer = must(driver_->open(1));
    const auto memory = must(peer->allocate(4, MemoryKind::kDevice));
    const auto context = must(driver_->open(0));
    const auto stream = must(context->create_stream());
    must(stream->copy(*peer, memory->address(), start_, 4));
    must(stream->synchronize());
    EXPECT_EQ(must(enable()), CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED);
  }
  EXPECT_EQ(must(enable()), CUDA_SUCCESS);
  must(TENURE_CUDA_IN(near, cuCtxDisablePeerAccess, far.handle()));
}

TEST_F(Backend, LeavesPinnedWhatItDidNotPin) {
  std::vector<uint32_t> words(4096, 5);
  const auto foreign = must(context_->pin(raw(words).first(8192)));
  const DeviceAddress inner = must(context_->pin(raw(words).subspan(400, 40)))->address();
  EXPECT_EQ(inner, foreign->address() + 400);
  must(queue_add(inner, 1));
  must(stream_->synchronize());
  EXPECT_EQ(words[100], 6);
  EXPECT_THAT(context_->pin(raw(words)).error().message, HasSubstr("only a part"));
}

TEST_F(Backend, CopiesARangeThatIsPartlyPinned) {
  constexpr size_t kPage = 4096;
  for (const size_t bytes : {3 * kPage, 25 * kPage + 4, LargeTransfers::kLeastBytes + 4}) {
    const auto buffer = must(context_->allocate(bytes, MemoryKind::kDevice));
    for (const size_t pinned_from : {size_t{0}, bytes / 2, bytes - 100}) {
      std::vector<uint32_t> words(bytes / 4);
      std::iota(words.begin(), words.end(), pinned_from);
      std::vector<uint32_t> expected = words;
      expected[0] += 3;
      const auto pin = must(context_->pin(raw(words).subspan(pinned_from, 100)));
      // Behind a kernel, even a small upload goes straight to the driver.
      must(queue_add(start_, 1));
      must(stream_->upload(buffer->address(), raw(words)));
      must(queue_add(buffer->address(), 3));
      must(stream_->synchronize());
      std::ranges::fill(words, 0);
      must(stream_->download(raw(words), buffer->address()));
      must(stream_->synchronize());
      EXPECT_TRUE(words == expected) << bytes << " bytes, pinned from " << pinned_from;
    }
  }
}

TEST_F(Backend, PinsReadOnlyData) {
  static const uint32_t kConstants[2048] = {6};
  const auto pin = must(context_->pin(
      {reinterpret_cast<std::byte*>(const_cast<uint32_t*>(kConstants)), sizeof kConstants}));
  must(stream_->copy(*context_, start_, pin->address(), 4));
  EXPECT_THAT(read(1), ElementsAre(6));
}

TEST_F(Backend, TheHostsSideMayBeDeviceMemory) {
  const auto foreign = must(context_->allocate(1 << 16, MemoryKind::kDevice));
  EXPECT_TRUE(must(context_->is_foreign_device_memory(foreign->address().pointer())));
  EXPECT_FALSE(must(context_->is_foreign_device_memory(one_.data())));
  for (const uint32_t bytes : {4U, 1U << 16}) {
    const std::span there(foreign->address().pointer(), bytes);
    must(stream_->fill({start_, bytes}, bytes_of(bytes)));
    must(stream_->download(there, start_));
    must(stream_->upload(start_ + bytes, there));
    EXPECT_THAT(read(bytes / 2), Each(bytes));
  }
}

TEST_F(Backend, LargePageableTransfersPassThroughBoundedBuffers) {
  const auto live_allocations = [] {
    const Ledger::Tally tally = ledger().totals()[static_cast<size_t>(Resource::kAllocation)];
    return tally.acquired - tally.released;
  };
  std::vector<uint32_t> sent(3 * LargeTransfers::kLeastBytes / 4 + 5);
  std::iota(sent.begin(), sent.end(), 0);
  const auto large = must(context_->allocate(raw(sent).size(), MemoryKind::kDevice));
  const uint64_t before = live_allocations();

  // Each keeps its place in the stream.
  must(stream_->fill({large->address(), 400}, raw(one_)));
  must(stream_->upload(large->address(), raw(sent)));
  must(queue_add(large->address() + 8, 40));
  sent[2] += 40;
  EXPECT_TRUE(read(*stream_, large->address(), sent.size()) == sent);
  // A last piece that is small gets a buffer of its stream's too.
  EXPECT_THAT(live_allocations() - before,
              testing::AllOf(testing::Ge(2), testing::Le(2 * LargeTransfers::kMostThreads + 1)));
}

TEST_F(Backend, RunningOutOfMemoryIsItsOwnKindOfError) {
  const size_t too_much = driver_->devices()[0].memory_bytes + 1;
  EXPECT_EQ(context_->allocate(too_much, MemoryKind::kDevice).error().kind,
            Error::Kind::kOutOfMemory);
}

}  // namespace
}  // namespace tenure::cuda
