#include "check/excuses/excuses.h"

#include <gtest/gtest.h>

#include "check/excuses/hidden_order.h"
#include "script.h"

namespace tenure::check {
namespace {

constexpr int kDirectiveLine = 10;
constexpr PlainCode kNvidia;
constexpr PlainCode kAmd{{.team_atomics = true}};
constexpr PlainCode kOneWave{{.team_atomics = true, .barriers = true}};

/// An instruction's address is its line.
class Rules : public testing::Test, protected Team {
 protected:
  Rules() {
    launch_->sites = std::make_shared<Sites>(
        KernelLaunch{.symbol = "__omp_offloading_1_2_main_l10", .locate = [](CodeAddress line) {
                       return std::vector{SourceFrame{"a.c", static_cast<int>(line % 100)}};
                     }});
  }

  CallStack call_stack(const WarpStep& step) const override {
    return {{step.code, "__omp_offloading_1_2_main_l10"}};
  }
  std::vector<Call> instructions_of(const check::Run&) const override { return {}; }
  std::vector<Position> positions() const override { return {}; }
  std::span<std::byte> shared_memory() override { return {}; }

  /// Each is a new site, later in the program than those before.
  Actor at(int line, Use use, uint32_t bytes = 4) {
    return {{launch_}, 0, &launch_->sites->intern(*this, {(sites_ += 100) + line, 1}, bytes), use};
  }
  Race race(Actor earlier, Actor later) {
    return {{storage_, nullptr, 0}, std::move(later), std::move(earlier)};
  }

  static std::string_view rule_for(const PlainCode& code, std::vector<Race> races) {
    apply_excuses(code, races);
    return races.front().excuse;
  }

 private:
  const std::shared_ptr<NamedLaunch> launch_ = std::make_shared<NamedLaunch>();
  const Storage storage_{0, 64};
  CodeAddress sites_ = 0;
};

TEST_F(Rules, APlainReadAndAWriteAreProof) {
  const Race found = race(at(11, Use::kRead), at(12, Use::kWrite));
  EXPECT_EQ(rule_for(kNvidia, {found}), "");
  EXPECT_EQ(rule_for(kAmd, {found}), "");
}

TEST_F(Rules, OnlyAmdsStoresMayBeAtomic) {
  const Race words = race(at(11, Use::kWrite), at(12, Use::kWrite));
  EXPECT_EQ(rule_for(kNvidia, {words}), "");
  EXPECT_EQ(rule_for(kAmd, {words}), "hidden-atomic");
  EXPECT_EQ(rule_for(kAmd, {race(at(11, Use::kWrite, 16), at(12, Use::kWrite))}), "");
}

TEST_F(Rules, ALostUpdateNeedsNoBarrierToBeWrong) {
  const Actor reader = at(11, Use::kRead);
  const Race found = race(reader, at(11, Use::kWrite));
  EXPECT_EQ(rule_for(kOneWave, {found}), "dropped-barrier");
  found.later.site->is_contended = true;
  EXPECT_EQ(rule_for(kOneWave, {found}), "");
}

TEST_F(Rules, AMovedLoadIsExcusedUnlessSeveralThreadsWrite) {
  const Actor reader = at(kDirectiveLine, Use::kRead);
  const Actor writer = at(12, Use::kWrite);
  EXPECT_EQ(rule_for(kNvidia, {race(reader, writer)}), "moved-load");
  EXPECT_EQ(rule_for(kNvidia, {race(reader, writer), race(writer, writer)}), "");
}

TEST_F(Rules, WhereLinesAreLentAnyLoadBeforeALoneStoreMayHaveMoved) {
  constexpr PlainCode kLendsLines{{.moves = true}};
  const Actor early_reader = at(11, Use::kRead);
  const Actor writer = at(12, Use::kWrite);
  EXPECT_EQ(rule_for(kLendsLines, {race(early_reader, writer)}), "moved-load");
  EXPECT_EQ(rule_for(kLendsLines, {race(writer, at(13, Use::kRead))}), "");
}

TEST_F(Rules, OnlyTheFirstThreadStoresInASequentialPart) {
  constexpr PlainCode kConverted{.is_made_parallel = true};
  Race found = race(at(11, Use::kRead), at(12, Use::kWrite));
  EXPECT_EQ(rule_for(kConverted, {found}), "sequential-part");
  found.later.thread = 5;
  EXPECT_EQ(rule_for(kConverted, {found}), "");
}

TEST_F(Rules, AnAtomicWordMayStandForAByte) {
  EXPECT_EQ(rule_for(kNvidia, {race(at(11, Use::kAtomicWrite), at(12, Use::kRead, 1))}),
            "widened-atomic");
  EXPECT_EQ(rule_for(kNvidia, {race(at(11, Use::kAtomicWrite), at(12, Use::kRead))}), "");
}

TEST(HiddenOrder, ReachesOnlyThoseWhoReadWhatWasWrittenAfterTheAccess) {
  Script script;
  AtomicTraffic traffic;
  Publications publications;
  const LaunchPtr launch = script.begin_launch();
  TeamOrder& writer = script.team(launch, 0);
  HiddenOrder writing(traffic, publications, writer, {});
  HiddenOrder reading(traffic, publications, script.team(launch, 1), {});
  writing.begin_team();
  reading.begin_team();
  const auto word = [](Address address) { return WarpAccess{{0, 1, 0}, {nullptr, address}}; };

  const Stamp before = make_stamp(writer.now(), 0, 0);
  writing.atomic_write(word(64));
  const Stamp after = make_stamp(writer.now(), 0, 0);
  reading.atomic_read(word(128), true);
  EXPECT_FALSE(reading.may_follow(0, writer.self(), before));
  reading.atomic_read(word(64), true);
  EXPECT_TRUE(reading.may_follow(0, writer.self(), before));
  EXPECT_FALSE(reading.may_follow(1, writer.self(), before));
  EXPECT_FALSE(reading.may_follow(0, writer.self(), after));
}

}  // namespace
}  // namespace tenure::check
