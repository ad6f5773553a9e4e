// What whole programs cannot show: the order and number of a construct's calls to the back end.

#include "runtime/mapping/construct.h"

#include <gtest/gtest.h>

#include <deque>
#include <thread>

#include "lazy_driver.h"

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

using Kind = Request::Kind;

/// These tests load no image.
struct UnusedInterface final : openmp::PluginInterface {
  Plugin& start() override { std::abort(); }
  void number_devices_from(int) override {}
  Status check_image(DeviceInfo&, int, Bytes) override { return fail("it is shut"); }
  Result<openmp::Program*> load(DeviceInfo&, int, const openmp::Program::Source&) override {
    return fail("it is shut");
  }
};

/// A construct that has begun.
class Running {
 public:
  Running(DataEnvironment& environment, Kind kind, const std::vector<Clause>& list,
          const void* region)
      : environment_(environment) {
    for (const Clause& clause : list) {
      bases_.push_back(clause.base);
      begins_.push_back(clause.begin);
      sizes_.push_back(clause.size);
      types_.push_back(clause.type);
    }
    request_.emplace(kind, false, nullptr, 0, nullptr,
                     Clauses{static_cast<uint32_t>(list.size()), bases_.data(), begins_.data(),
                             sizes_.data(), types_.data()},
                     region);
    must(
        [&](Device& device) { return construct_.emplace(environment, device, *request_).begin(); });
  }
  void conclude() {
    must([&](Device&) { return construct_->conclude(); });
  }

 private:
  void must(const std::function<Status(Device&)>& step) {
    const Status done = environment_.visit(WhenClosed::kFail, step);
    ASSERT_TRUE(done) << done.error().message;
  }

  DataEnvironment& environment_;
  std::vector<void*> bases_, begins_;
  std::vector<int64_t> sizes_, types_;
  std::optional<Request> request_;
  std::optional<Construct> construct_;
};

class ConstructTest : public testing::Test {
 protected:
  void SetUp() override {
    lazy::counts = {};
    plugin_.start(
        []() -> Result<std::unique_ptr<backend::Driver>> {
          return std::make_unique<lazy::Driver>();
        },
        [] {});
  }
  void TearDown() override {
    Report report;
    Plugin::Visit(plugin_)->device(0).value()->add_to(report, nullptr);
    EXPECT_TRUE(report.left_by_program.empty());
    plugin_.close();
  }

  void execute(const std::vector<Clause>& list, Kind kind) {
    Running(environment_, kind, list, nullptr).conclude();
  }

  std::unique_ptr<Running> begin_target(const std::vector<Clause>& list,
                                        lazy::Kernel::Function* function) {
    // The registry knows no kernel, so this thread's cache is told of one.
    std::unique_lock lock(kernels_mutex_);
    const openmp::Region& region =
        regions_.emplace_back(kernels_.emplace_back(function), openmp::Region::Convention(), 0);
    const HostAddress key = ++last_key;
    lock.unlock();
    EXPECT_TRUE(BorrowedWorkspace()->kernels.find(key, 0, Registry::generation(), [&] {
      return Result<Registry::Kernel>({&region, &image_});
    }));
    return std::make_unique<Running>(environment_, Kind::kTarget, list, as_pointer(key));
  }
  void target(const std::vector<Clause>& list, lazy::Kernel::Function* function) {
    begin_target(list, function)->conclude();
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
  static inline HostAddress last_key = 0;
  const backend::Description description_{.name = "lazy"};
  Plugin plugin_{description_};
  UnusedInterface interface_;
  DataEnvironment environment_{{interface_, plugin_}, lazy::Driver::device, 0, 0};
  const Contents contents_;
  const std::string file_;
  DeviceImage image_{environment_, contents_, {}, file_};
  std::mutex kernels_mutex_;
  std::deque<lazy::Kernel> kernels_;
  std::deque<openmp::Region> regions_;
};

int& number(void* const* arguments, int index) { return *static_cast<int*>(arguments[index]); }
void add_second_to_first(void* const* arguments) { number(arguments, 0) += number(arguments, 1); }

TEST_F(ConstructTest, ARegionWaitsOnceAndRecordsOneEvent) {
  int present = 2;
  int sum = 40;
  execute({map(kTo, present)}, Kind::kEnterData);
  lazy::counts.waits = 0;
  target({map(kToFrom, sum), map(kToFrom, present)}, add_second_to_first);
  EXPECT_EQ(sum, 42);
  EXPECT_EQ(lazy::counts.waits, 1);
  EXPECT_EQ(lazy::counts.records, 1);
  execute({map(0, present)}, Kind::kExitData);
}

TEST_F(ConstructTest, SmallPrivatesShareOneAllocationAndOneCopy) {
  int sum = 0;
  char odd[3] = {1, 2, 3};
  alignas(8) int even[2] = {10, 20};
  target({map(kToFrom, sum), map(kTo | MapType::kPrivate, odd), map(kTo | MapType::kPrivate, even)},
         [](void* const* arguments) {
           EXPECT_EQ(host_address(arguments[2]) % 8, 0);
           EXPECT_LE(host_address(arguments[2]) - host_address(arguments[1]), 4096);
           number(arguments, 0) = static_cast<char*>(arguments[1])[2] + number(arguments, 2);
         });
  EXPECT_EQ(sum, 13);
  EXPECT_EQ(lazy::counts.copies, 3);
}

TEST_F(ConstructTest, ARegionThatSharesDataRunsBeforeTheOthersKernel) {
  int table = 7;
  int seen = 0;
  const auto first =
      begin_target({map(kTo, table)}, [](void* const* arguments) { number(arguments, 0) = -1; });
  EXPECT_TRUE(environment_.is_present(host_address(&table)));
  target({map(kToFrom, seen), map(kTo, table)}, add_second_to_first);
  EXPECT_EQ(seen, 7);
  first->conclude();
}

TEST_F(ConstructTest, NothingComesBackIfAnotherConstructKeepsTheMapping) {
  int sum = 40;
  int two = 2;
  const auto region = begin_target({map(kToFrom, sum), map(kTo, two)}, add_second_to_first);
  EXPECT_TRUE(environment_.is_present(host_address(&sum)));
  execute({map(kTo, sum)}, Kind::kEnterData);
  region->conclude();
  EXPECT_EQ(sum, 40);
  execute({map(MapType::kFrom, sum)}, Kind::kExitData);
  EXPECT_EQ(sum, 42);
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
    execute({map(kTo, totals)}, Kind::kEnterData);
    target({map(kToFrom, totals.back()), map(kTo, one)}, add_second_to_first);
    execute({map(MapType::kFrom, totals)}, Kind::kExitData);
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
