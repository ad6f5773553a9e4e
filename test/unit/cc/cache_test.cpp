#include "tools/cc/cache.h"

#include <gmock/gmock.h>

#include <atomic>
#include <fstream>
#include <thread>

namespace tenure::cc {
namespace {

namespace fs = std::filesystem;

class Cache : public testing::Test {
 protected:
  ~Cache() override { fs::remove_all(cache_); }

  Status fill(const fs::path& folder) {
    ++fills_;
    std::this_thread::yield();
    std::ofstream(folder / "result") << "whole";
    return {};
  }
  Result<fs::path> ask(std::string_view key) {
    return find_or_make(cache_, key, [&](const fs::path& folder) { return fill(folder); });
  }

  const fs::path cache_ = fs::path(testing::TempDir()) / fmt::format("tenure-cache-{}", getpid());
  std::atomic<int> fills_ = 0;
};

TEST_F(Cache, FillsOnceForAllWhoAskAtOnce) {
  {
    std::vector<std::jthread> askers(8);
    for (std::jthread& asker : askers)
      asker = std::jthread([&] { EXPECT_EQ(fs::file_size(ask("key").value() / "result"), 5U); });
  }
  EXPECT_EQ(fills_, 1);
  EXPECT_NE(ask("another key").value(), ask("key").value());
  EXPECT_EQ(fills_, 2);
}

TEST_F(Cache, KeepsNothingOfAFailure) {
  const auto failed = find_or_make(cache_, "key", [&](const fs::path& folder) -> Status {
    TENURE_TRY(fill(folder));
    return fail("the compiler crashed");
  });
  EXPECT_EQ(failed.error().message, "the compiler crashed");
  EXPECT_TRUE(ask("key"));
  EXPECT_EQ(fills_, 2);
}

TEST_F(Cache, SaysHowToMoveOneThatCannotBeWritten) {
  std::ofstream{cache_} << "a file";
  EXPECT_THAT(ask("key").error().message, testing::HasSubstr("TENURE_CACHE_DIR"));
}

}  // namespace
}  // namespace tenure::cc
