#include <chrono>
#include <ctime>
#include <numeric>
#include <thread>

#include "gpu_fixture.h"
#include "plugins/amdgpu/context.h"
#include "plugins/amdgpu/operation_chain.h"

namespace tenure::amdgpu {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;
using Streams = GpuTest;

constexpr std::pair kOneQueue{"LIBOMPTARGET_AMDGPU_NUM_HSA_QUEUES", "1"};
constexpr std::pair kTinyQueue{"LIBOMPTARGET_AMDGPU_HSA_QUEUE_SIZE", "1"};

TEST_F(Streams, LaunchInThreeDimensionsWithEveryCodeObjectVersion) {
  for (const int version : {4, 5, 6}) {
    open({}, version);
    const LaunchShape shape{.blocks = {2, 3, 2}, .threads = {5, 2, 3}};
    std::vector<int> expected(shape.blocks.volume() * shape.threads.volume());
    std::vector<int> actual(expected.size());
    std::iota(expected.begin(), expected.end(), 7 + 300 + 50000);

    const char tiny = 7;
    const short small = 300;
    const int triple[] = {1, 2, 50000};
    const DeviceAddress out = allocate(storage_of(actual).size());
    const Argument arguments[] = {Argument::of(tiny), Argument::of(out), Argument::of(small),
                                  Argument::of(triple)};
    backend::Stream& stream = new_stream();
    must(stream.launch({*must(gpu->module->find_kernel("locate")), shape, arguments}));
    must(stream.download(storage_of(actual), out));
    must(stream.synchronize());
    EXPECT_EQ(actual, expected) << "version " << version;
  }
}

TEST_F(Streams, AModuleAnswersForNamesThatItLacks) {
  open();
  EXPECT_EQ(must(gpu->module->find_kernel("absent")), nullptr);
  EXPECT_FALSE(must(gpu->module->find_global("absent")));
  EXPECT_FALSE(must(gpu->module->find_global("add.kd")));
}

TEST_F(Streams, OneThatIsNeverWaitedForStaysBoundedOnOneQueue) {
  open({kTinyQueue});
  backend::Stream& stream = new_stream();
  const DeviceAddress counter = new_counter(stream);
  std::vector<int> seen(500);
  for (int& value : seen) {
    must(add(stream, counter, 3));
    must(add(stream, counter, -2));
    must(stream.download(storage_of(value), counter));
  }
  EXPECT_LE(live(Resource::kSignal), OperationChain::kMostOperations + 2);
  EXPECT_EQ(live(Resource::kQueue), 1U);

  must(stream.synchronize());
  std::vector<int> expected(seen.size());
  std::iota(expected.begin(), expected.end(), 1);
  EXPECT_EQ(seen, expected);
}

TEST_F(Streams, QueuesAreMadeOnlyWhenAllAreBusyAndUpToTheCap) {
  open({{"LIBOMPTARGET_AMDGPU_NUM_HSA_QUEUES", "3"}});
  EXPECT_EQ(live(Resource::kQueue), 0U);
  for (int round = 0; round < 3; ++round) {
    backend::Stream& stream = new_stream();
    must(add(stream, new_counter(stream), 1));
    must(stream.synchronize());
  }
  EXPECT_EQ(live(Resource::kQueue), 1U);
  for (int round = 0; round < 8; ++round) {
    backend::Stream& stream = new_stream();
    must(add(stream, new_counter(stream), 1));
  }
  EXPECT_EQ(live(Resource::kQueue), 3U);
}

TEST_F(Streams, AWaitOutlastsItsEvent) {
  open();
  backend::Stream& first = new_stream();
  backend::Stream& second = new_stream();
  backend::Stream& elsewhere = new_stream(*gpu->peer);
  const DeviceAddress counter = new_counter(first);
  auto event = must(gpu->context->create_event());
  must(event->synchronize());

  hold(first);
  must(add(first, counter, 5));
  must(first.record(*event));
  must(second.wait(*event));
  must(elsewhere.wait(*event));
  must(new_stream().record(*event));
  must(event->synchronize());
  event.reset();

  int value = 0;
  must(second.download(storage_of(value), counter));
  EXPECT_FALSE(must(second.is_done()));
  EXPECT_FALSE(must(elsewhere.is_done()));
  let_go();
  must(second.synchronize());
  must(elsewhere.synchronize());
  EXPECT_EQ(value, 5);
}

TEST_F(Streams, AnEventCoversTheDownloadsBeforeIt) {
  open();
  backend::Stream& stream = new_stream();
  const DeviceAddress counter = new_counter(stream);
  const auto event = must(gpu->context->create_event());
  int value = 0;
  must(add(stream, counter, 5));
  must(stream.download(storage_of(value), counter));
  must(stream.record(*event));
  must(event->synchronize());
  EXPECT_EQ(value, 5);
}

TEST_F(Streams, AThreadStuckOnAFullRingHoldsUpNoQuery) {
  open({kOneQueue, kTinyQueue});
  backend::Stream& stream = new_stream();
  const DeviceAddress counter = new_counter(stream);
  hold(stream);
  std::jthread producer([&] {
    for (int launch = 0; launch < 300; ++launch)
      must(add(stream, counter, 1));
  });
  for (int query = 0; query < 50; ++query) {
    EXPECT_FALSE(must(stream.is_done()));
    std::this_thread::sleep_for(1ms);
  }
  let_go();
  producer.join();
  EXPECT_EQ(read(stream, counter), 300);
}

TEST_F(Streams, SixteenThreadsThatWaitForEachOtherFinishOnTwoTinyQueues) {
  constexpr size_t kThreads = 16;
  constexpr int kRounds = 30;
  open({{"LIBOMPTARGET_AMDGPU_NUM_HSA_QUEUES", "2"},
        kTinyQueue,
        {"LIBOMPTARGET_AMDGPU_STREAM_BUSYWAIT", "0"}});
  std::vector<DeviceAddress> counters;
  std::vector<std::unique_ptr<backend::Event>> events;
  for (size_t index = 0; index < kThreads; ++index) {
    counters.push_back(new_counter(new_stream()));
    events.push_back(must(gpu->context->create_event()));
  }

  std::vector<std::jthread> threads;
  threads.reserve(kThreads);
  for (size_t index = 0; index < kThreads; ++index) {
    threads.emplace_back([&, index] {
      backend::Stream& stream = *gpu->streams[index];
      for (int round = 1; round <= kRounds; ++round) {
        const size_t other = (index + round) % kThreads;
        must(stream.wait(*events[other]));
        must(add(stream, counters[index], 1));
        must(stream.record(*events[index]));
        if (round % 3 == 0)
          must(gpu->streams[other]->synchronize());
        if (round % 5 == 0) {
          EXPECT_EQ(read(stream, counters[index]), round);
        }
      }
    });
  }
}

TEST_F(Streams, ALongWaitSleeps) {
  open();
  backend::Stream& stream = new_stream();
  hold(stream);
  const std::jthread releaser([&] {
    std::this_thread::sleep_for(500ms);
    let_go();
  });
  const auto cpu_time = [] {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
  };
  const auto before = cpu_time();
  must(stream.synchronize());
  EXPECT_LT(cpu_time() - before, 50ms);
}

/// A fault is final, so each of these has a process of its own.
class Faults : public GpuTest {
 protected:
  /// Every kind of waiter must wake with `text`, and nothing may be left.
  template <class Misbehave>
  [[noreturn]] void run(const char* text, Misbehave misbehave) {
    open({kTinyQueue});
    backend::Stream& stream = new_stream();
    backend::Stream& elsewhere = new_stream(*gpu->peer);
    const DeviceAddress counter = new_counter(stream);
    auto event = must(gpu->context->create_event());
    int value = -1;
    hold(stream);
    must(misbehave(stream));
    must(stream.record(*event));
    must(elsewhere.wait(*event));
    must(stream.download(storage_of(value), counter));
    {
      const std::jthread on_event(
          [&] { EXPECT_THAT(error_of(event->synchronize()), HasSubstr(text)); });
      const std::jthread on_peer(
          [&] { EXPECT_THAT(error_of(elsewhere.synchronize()), HasSubstr(text)); });
      let_go();
      Status status;
      while (status)
        status = add(stream, counter, 1);
      EXPECT_THAT(error_of(status), HasSubstr(text));
    }
    EXPECT_THAT(error_of(stream.is_done()), HasSubstr(text));
    EXPECT_EQ(value, -1);

    // For each of these the runtime would wait for the GPU.
    EXPECT_THAT(error_of(gpu->context->load(must(Image::parse(map_code_object(5).get())))),
                HasSubstr(text));
    EXPECT_THAT(error_of(new_stream().fill({counter, 4}, storage_of(value))), HasSubstr(text));
    EXPECT_THAT(error_of(stream.copy(*gpu->peer, counter, counter, 4)), HasSubstr(text));
    event.reset();
    TearDown();
    std::exit(HasFailure() ? 2 : 0);
  }

  void SetUp() override { GTEST_FLAG_SET(death_test_style, "threadsafe"); }
};

TEST_F(Faults, AMemoryFaultWakesEveryWaiter) {
  const auto misbehave = [&](backend::Stream& stream) {
    return add(stream, DeviceAddress(0x7000), 1);
  };
  EXPECT_EXIT(run("GPU memory fault at address 0x7000", misbehave), testing::ExitedWithCode(0),
              testing::Not(HasSubstr("violation")));
}

TEST_F(Faults, AnotherLibrarysIsLeftToTheRuntime) {
  const auto process = [&] {
    open();
    backend::Stream& stream = new_stream();
    must(add(stream, new_counter(stream), 1));
    must(stream.synchronize());

    // A second back end stands for HIP, which has no handler.
    const Options options;
    std::unique_ptr<hsa::Library> hsa = must(hsa::Library::open());
    Topology topology = must(Topology::discover(*hsa, options));
    Runtime runtime(std::move(hsa), options, std::move(topology));
    Context foreign(runtime, runtime.topology.agents.front());
    must(add(new_stream(foreign), DeviceAddress(0x7000), 1));
    std::this_thread::sleep_for(10s);
    std::_Exit(0);
  };
  EXPECT_DEATH(process(), "nothing handled a memory fault");
}

TEST_F(Faults, ATrapWakesEveryWaiter) {
  const auto misbehave = [&](backend::Stream& stream) {
    return stream.launch({*must(gpu->module->find_kernel("trap")), {}, {}});
  };
  EXPECT_EXIT(run("a kernel trapped", misbehave), testing::ExitedWithCode(0),
              testing::Not(HasSubstr("violation")));
}

}  // namespace
}  // namespace tenure::amdgpu
