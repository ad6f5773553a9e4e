#include <fcntl.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>

#include "common/base/text.h"
#include "common/os/environment.h"
#include "common/os/loaded_object.h"
#include "common/ownership/owner.h"
#include "common/ownership/system.h"

namespace tenure {
namespace {

using testing::internal::CaptureStderr;
using testing::internal::GetCapturedStderr;

TEST(Text, ParsesSizesAsPeopleTypeThem) {
  EXPECT_EQ(parse_size("4096"), 4096U);
  EXPECT_EQ(parse_size(" 64k "), 65536U);
  EXPECT_EQ(parse_size("2 GiB"), uint64_t{2} << 30);
  EXPECT_EQ(parse_size("3MB\r"), uint64_t{3} << 20);
  for (const char* bad : {"", "k", "-1", "1.5G", "0x10", "12 kittens", "1bb", "99999999999T"})
    EXPECT_EQ(parse_size(bad), std::nullopt) << bad;
}

TEST(Text, FormatsSizes) {
  EXPECT_EQ(format_size(1), "1 byte");
  EXPECT_EQ(format_size(1536), "1.5 KiB");
  EXPECT_EQ(format_size(UINT64_MAX), "16 EiB");
}

TEST(Environment, IgnoresCaseAndSpaces) {
  setenv("TENURE_TEST_FLAG", " Yes ", 1);
  EXPECT_EQ(env::flag("TENURE_TEST_FLAG"), true);
  EXPECT_EQ(env::choice("TENURE_TEST_FLAG", {"no", "yes"}), 1U);
}

TEST(Environment, WarnsOnceAboutABadValue) {
  setenv("TENURE_TEST_COUNT", "many", 1);
  CaptureStderr();
  EXPECT_EQ(env::integer("TENURE_TEST_COUNT", 1, 8), std::nullopt);
  EXPECT_EQ(env::integer("TENURE_TEST_COUNT", 1, 8), std::nullopt);
  EXPECT_EQ(GetCapturedStderr(),
            "tenure: warning: ignoring TENURE_TEST_COUNT=\"many\": "
            "expected a whole number from 1 to 8\n");
}

uint64_t live(Resource kind) {
  const Ledger::Tally tally = ledger().totals()[static_cast<size_t>(kind)];
  return tally.acquired - tally.released;
}

TEST(Owner, ReleasesOnceAfterMoves) {
  int fd = -1;
  {
    Descriptor first = create_memory_file("test", {}).value();
    fd = first.get();
    Descriptor second = create_memory_file("test", {}).value();
    second = std::move(first);
    EXPECT_EQ(live(Resource::kDescriptor), 1U);
    EXPECT_NE(fcntl(fd, F_GETFD), -1);
  }
  EXPECT_EQ(fcntl(fd, F_GETFD), -1);
  EXPECT_EQ(live(Resource::kDescriptor), 0U);
}

struct RefuseRelease {
  using Handle = int;
  static constexpr Resource kKind = Resource::kQueue;
  Status operator()(int) const { return fail("the queue is stuck"); }
};

TEST(Owner, ReportsAFailedReleaseOnceAndKeepsItLive) {
  CaptureStderr();
  for (const int handle : {1, 2})
    const Owner<RefuseRelease> queue(handle);
  EXPECT_EQ(GetCapturedStderr(), "tenure: error: releasing the queue: the queue is stuck\n");
  EXPECT_EQ(live(Resource::kQueue), 2U);
}

TEST(Exiting, IsSeenOnlyFromExitHandlers) {
  EXPECT_FALSE(called_from_exit());
  const auto exit_through_handler = [] {
    std::atexit([] { std::_Exit(called_from_exit() ? 7 : 1); });
    std::exit(0);
  };
  EXPECT_EXIT(exit_through_handler(), testing::ExitedWithCode(7), "");
}

}  // namespace
}  // namespace tenure
