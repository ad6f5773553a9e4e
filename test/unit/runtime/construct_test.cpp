// What whole programs cannot show: the order and number of a construct's calls to the plugin.

#include "runtime/construct.h"

#include <gtest/gtest.h>

#include <thread>

#include "lazy_plugin.h"

namespace tenure::runtime {
namespace {

constexpr uint64_t kTo = MapType::kTo | MapType::kKernelArgument;
constexpr uint64_t kToFrom = kTo | MapType::kFrom;

struct Clause {
  void* base;
  void* begin;
  size_t size;
  uint64_t type;
};

template <class T>
Clause map(uint64_t type, T& object) {
  return {&object, &object, sizeof object, type};
}

class ConstructTest : public testing::Test {
 protected:
  void TearDown() override {
    EXPECT_EQ(LazyPlugin::counts.live_allocations, 0);
    EXPECT_EQ(LazyPlugin::counts.live_events, 0);
  }

  void execute(const std::vector<Clause>& list, const std::function<Status(Construct&)>& action) {
    std::vector<void*> bases;
    std::vector<void*> begins;
    std::vector<int64_t> sizes;
    std::vector<int64_t> types;
    for (const Clause& clause : list) {
      bases.push_back(clause.base);
      begins.push_back(clause.begin);
      sizes.push_back(clause.size);
      types.push_back(clause.type);
    }
    const Clauses clauses{static_cast<uint32_t>(list.size()), bases.data(), begins.data(),
                          sizes.data(), types.data()};
    const BorrowedWorkspace workspace;
    Construct construct(environment_, *workspace, nullptr, clauses);
    const Status done = action(construct);
    ASSERT_TRUE(done) << done.error().message;
  }

  void target(const std::vector<Clause>& list, LazyPlugin::Kernel* kernel) {
    tgt_kernel_args shape{};
    execute(list, [&](Construct& one) { return one.run(reinterpret_cast<void*>(kernel), shape); });
  }

  static void on_16_threads(const std::function<void()>& body) {
    std::vector<std::jthread> threads(16);
    for (std::jthread& thread : threads)
      thread = std::jthread([&] {
        for (int round = 0; round < kRounds; ++round)
          body();
      });
  }

  static constexpr int kRounds = 60;
  DataEnvironment environment_{LazyPlugin::entries(), 0, 0};
};

int& number(void* const* arguments, int index) { return *static_cast<int*>(arguments[index]); }
void add_second_to_first(void* const* arguments) { number(arguments, 0) += number(arguments, 1); }

TEST_F(ConstructTest, ARegionWaitsOnceAndNeedsNoEvent) {
  int present = 2;
  int sum = 40;
  execute({map(kTo, present)}, &Construct::enter_data);
  LazyPlugin::counts.waits = 0;
  target({map(kToFrom, sum), map(kToFrom, present)}, add_second_to_first);
  EXPECT_EQ(sum, 42);
  EXPECT_EQ(LazyPlugin::counts.waits, 1);
  EXPECT_EQ(LazyPlugin::counts.events, 0);
  execute({map(0, present)}, &Construct::exit_data);
}

TEST_F(ConstructTest, SmallPrivatesShareOneAllocationAndOneCopy) {
  int sum = 0;
  char odd[3] = {1, 2, 3};
  alignas(8) int even[2] = {10, 20};
  target({map(kToFrom, sum), map(kTo | MapType::kPrivate, odd), map(kTo | MapType::kPrivate, even)},
         [](void* const* arguments) {
           EXPECT_EQ(host_address(arguments[2]) % 8, 0);
           number(arguments, 0) = static_cast<char*>(arguments[1])[2] + number(arguments, 2);
         });
  EXPECT_EQ(sum, 13);
  EXPECT_EQ(LazyPlugin::counts.allocations, 2);
  EXPECT_EQ(LazyPlugin::counts.copies, 3);
}

TEST_F(ConstructTest, ThreadsSeeWhatAnotherThreadIsStillCopying) {
  int first = 7;
  int second = 7;
  std::atomic<int> turn = 0;
  on_16_threads([&] {
    int sum = 1;
    const bool is_swapped = ++turn % 2 == 0;
    target({map(kToFrom, sum), map(kTo, is_swapped ? first : second),
            map(kTo, is_swapped ? second : first)},
           add_second_to_first);
    EXPECT_EQ(sum, 8);
  });
}

TEST_F(ConstructTest, NoThreadsResultIsLostWhenAnotherCopiesBack) {
  int total = 0;
  int one = 1;
  on_16_threads([&] { target({map(kToFrom, total), map(kTo, one)}, add_second_to_first); });
  EXPECT_EQ(total, 16 * kRounds);
}

TEST_F(ConstructTest, DataRegionsAndTargetRegionsShareAMapping) {
  std::array<int, 10'000> totals{};
  int one = 1;
  on_16_threads([&] {
    execute({map(kTo, totals)}, &Construct::enter_data);
    target({map(kToFrom, totals.back()), map(kTo, one)}, add_second_to_first);
    execute({map(MapType::kFrom, totals)}, &Construct::exit_data);
  });
  EXPECT_EQ(totals.back(), 16 * kRounds);
}

TEST_F(ConstructTest, ThreadsSeeThePointerAttached) {
  int pointee = 5;
  int* pointer = &pointee;
  on_16_threads([&] {
    int seen = 0;
    target({map(kToFrom, seen),
            map(kTo, pointer),
            map(kTo, pointee),
            {&pointer, &pointee, sizeof pointer, MapType::kAttach}},
           [](void* const* arguments) {
             number(arguments, 0) = *static_cast<int**>(arguments[1]) == arguments[2] ? 1 : 0;
           });
    EXPECT_EQ(seen, 1);
  });
}

}  // namespace
}  // namespace tenure::runtime
