#include <gtest/gtest.h>

#include <latch>
#include <thread>

#include "script.h"

namespace tenure::check {
namespace {

constexpr Address kData = 64;
constexpr Address kFlag = 128;
constexpr Address kOtherFlag = 136;

class Order : public testing::Test, protected Script {
 protected:
  const std::shared_ptr<Launch> launch = begin_launch();
  TeamOrder& one = team(launch, 0);
  TeamOrder& two = team(launch, 1);
  TeamOrder& three = team(launch, 2);
};

TEST_F(Order, AThreadFollowsItselfAndNoOtherLane) {
  EXPECT_TRUE(write(one, 0, kData).is_clean());
  EXPECT_TRUE(read(one, 0, kData).is_clean());
  EXPECT_TRUE(read(one, 1, kData).races());
}

TEST_F(Order, NeighbouringBytesAreApart) {
  write(one, 0, kData, 8);
  one.barrier();
  EXPECT_TRUE(write(one, 1, kData, 1).is_clean());
  EXPECT_TRUE(write(one, 2, kData + 1, 1).is_clean());
  EXPECT_TRUE(read(one, 3, kData + 2, 2).is_clean());
  EXPECT_TRUE(read(one, 3, kData, 4).races());
}

TEST_F(Order, AnAccessMayLieInTwoPages) {
  EXPECT_EQ(write(one, 0, kPageBytes - 2).stored_lanes, 1U);
  EXPECT_TRUE(read(one, 1, kPageBytes + 1, 1).races());
}

TEST_F(Order, RunsThatCannotRaceLeaveNoStamps) {
  const LaneAccess bytes{0, only(32) - 1, {nullptr, kData, 1}, 0, 1};
  EXPECT_TRUE(plain(one, bytes, Use::kRead).is_clean());
  EXPECT_TRUE(plain(one, bytes, Use::kWrite).is_clean());
  const Layer& layer = shadow.page_at(kData).layers.front();
  EXPECT_FALSE(layer[Use::kRead].firsts || layer[Use::kWrite].firsts);
  EXPECT_EQ(plain(one, {0, 0b110, {nullptr, kData + 30, 1}, 0, 1}, Use::kRead).racing_lanes,
            0b010U);
}

TEST_F(Order, ALateRunIsLoggedAndHidesNoOther) {
  for (Epoch used = 0; used < kTeamEpochs; used += kTick)
    one.tick();
  read(one, 0, kData);
  EXPECT_FALSE(shadow.page_at(kData).layers.front()[Use::kRead].firsts);
  read(two, 0, kData);
  EXPECT_TRUE(write(one, 0, kData).races());
}

TEST_F(Order, ARunOutlivesTheLaunchesThatDoNotCoverIt) {
  read(one, 0, kData);
  read(one, 0, kFlag);
  Past past = end(*launch);
  for (int round = 0; round < 4; ++round) {
    const std::shared_ptr<Launch> next = begin_launch(past);
    read(team(next, 0), 0, kFlag);
    past = end(*next);
  }
  EXPECT_TRUE(copy(past, Use::kWrite, 0, kPageBytes).conflicts.empty());
  TeamOrder& unordered = team(begin_launch(), 0);
  EXPECT_TRUE(write(unordered, 0, kData).races());
  EXPECT_TRUE(write(unordered, 0, kFlag).races());
  EXPECT_TRUE(write(unordered, 0, kOtherFlag).is_clean());
}

TEST_F(Order, EachOfManyLaunchesKeepsTheBytesThatAreItsAlone) {
  constexpr Address kBytesWritten = 40;
  Past past = end(*launch);
  for (Address byte = 0; byte < kBytesWritten; ++byte) {
    const std::shared_ptr<Launch> next = begin_launch(past);
    write(team(next, 0), 0, byte, 1);
    past = end(*next);
  }
  TeamOrder& unordered = team(begin_launch(), 0);
  for (Address byte = 0; byte <= kBytesWritten; ++byte)
    EXPECT_EQ(read(unordered, 0, byte, 1).races(), byte < kBytesWritten) << byte;
}

TEST_F(Order, ABarrierOrdersItsTeamOnly) {
  write(one, 0, kData);
  one.barrier();
  two.barrier();
  EXPECT_TRUE(read(one, 77, kData).is_clean());
  EXPECT_TRUE(read(two, 0, kData).races());
}

TEST_F(Order, ATeamMayUseUpItsFirstEpochs) {
  for (int round = 0; round < 1000; ++round) {
    EXPECT_TRUE(write(one, round % 128, kData).is_clean());
    one.barrier();
  }
  write(one, 0, kData);
  EXPECT_TRUE(read(one, 1, kData).races());
  EXPECT_TRUE(read(two, 0, kData).races());
}

TEST_F(Order, ABarrierHasItsParticipants) {
  write(one, 0, kData);
  const std::array<LaneSet, 3> arrived = {~0U, ~0U, 0};
  const std::array<LaneSet, 3> waiting = {0, ~0U, 0};
  write(one, 32, kFlag);
  one.barrier(arrived, waiting);
  EXPECT_TRUE(read(one, 40, kData).is_clean());
  EXPECT_TRUE(read(one, 64, kData).races());
  EXPECT_TRUE(read(one, 0, kFlag).races());
}

TEST_F(Order, AWarpMayWriteWhatAllItsLanesReadBeforeTheyMet) {
  plain(one, {0, ~0U, {nullptr, kData}, 0, 4}, Use::kRead);
  read(one, 50, kFlag);
  one.sync_warp(0, ~0U);
  EXPECT_TRUE(write(one, 5, kData).is_clean());
}

TEST_F(Order, AWriteMeetsAnyOfManyReaders) {
  for (ThreadId thread = 0; thread < 100; ++thread)
    read(one, thread, kData);
  read(two, 0, kData);
  for (ThreadId thread = 0; thread < 100; ++thread)
    read(one, thread, kData);
  one.barrier();
  EXPECT_TRUE(write(one, 0, kData).races());
}

TEST_F(Order, ACrowdThatCannotBeJudgedIsALimit) {
  for (TeamOrder* const reader : {&one, &two, &three})
    read(*reader, 0, kData);
  update(two, 0, kFlag, kRelease);
  load(one, 0, kFlag, kAcquire);
  EXPECT_EQ(write(one, 0, kData).limits, std::set{Limit::kCrowd});
}

TEST_F(Order, AReleaseReachesOnlyThoseWhoReadFromIt) {
  write(one, 0, kData);
  store(one, 0, kFlag, kRelease);
  load(two, 0, kFlag, kAcquire);
  load(two, 2, kOtherFlag, kAcquire);
  EXPECT_TRUE(read(two, 0, kData).is_clean());
  EXPECT_TRUE(read(two, 1, kData).races());
  EXPECT_TRUE(read(two, 2, kData).races());
}

TEST_F(Order, AnUpdateGoesOnWithASequenceAndAStoreEndsIt) {
  write(one, 0, kData);
  store(one, 0, kFlag, kRelease);
  update(three, 0, kFlag, kRelaxed);
  load(two, 0, kFlag, kAcquire);
  EXPECT_TRUE(read(two, 0, kData).is_clean());
  store(three, 0, kFlag, kRelaxed);
  load(two, 1, kFlag, kAcquire);
  EXPECT_TRUE(read(two, 1, kData).races());
}

TEST_F(Order, AReleaseHoldsOnlyWhatCameBeforeIt) {
  store(one, 0, kFlag, kRelease);
  write(one, 0, kData);
  load(two, 0, kFlag, kAcquire);
  EXPECT_TRUE(read(two, 0, kData).races());
}

TEST_F(Order, RelaxedAtomicsNeedBothFences) {
  write(one, 0, kData);
  one.fence(0, kBoth);
  store(one, 0, kFlag, kRelaxed);
  load(two, 0, kFlag, kRelaxed);
  load(two, 1, kFlag, kRelaxed);
  two.fence(0, kBoth);
  EXPECT_TRUE(read(two, 0, kData).is_clean());
  EXPECT_TRUE(read(two, 1, kData).races());
}

TEST_F(Order, BarriersPassOnWhatIsReleasedAndAcquired) {
  write(one, 9, kData);
  one.barrier();
  update(one, 0, kFlag, kBoth);
  update(two, 0, kFlag, kBoth);
  two.barrier();
  EXPECT_TRUE(write(two, 99, kData).is_clean());
}

TEST_F(Order, AScopeLimitsOrderAndAtomicity) {
  write(one, 0, kData);
  one.fence(0, in_team(kBoth));
  update(one, 0, kFlag, kRelaxed);
  update(one, 1, kFlag, kAcquire);
  update(two, 0, kFlag, kAcquire);
  EXPECT_TRUE(read(one, 1, kData).is_clean());
  EXPECT_TRUE(read(two, 0, kData).races());

  EXPECT_TRUE(update(one, 0, kOtherFlag, in_team(kRelaxed)).is_clean());
  EXPECT_TRUE(update(one, 1, kOtherFlag, in_team(kRelaxed)).is_clean());
  EXPECT_TRUE(update(two, 0, kOtherFlag, kRelaxed).races());
}

TEST_F(Order, AnAtomicMeetsAPlainAccess) {
  EXPECT_TRUE(load(two, 0, kData, kRelaxed).is_clean());
  EXPECT_TRUE(read(one, 0, kData).is_clean());
  EXPECT_TRUE(update(one, 1, kData, kRelaxed).races());
}

TEST_F(Order, ALockExcludesUnderOneKeyWithinOneTeam) {
  const auto write_under = [&](TeamOrder& writer, ThreadId thread, uint64_t key) {
    writer.lock(thread, key);
    const Verdict verdict = write(writer, thread, kData);
    writer.unlock(thread, key);
    return verdict;
  };
  for (ThreadId thread = 0; thread < 128; ++thread)
    EXPECT_TRUE(write_under(one, thread, 7).is_clean());
  EXPECT_TRUE(write_under(one, 0, 8).races());
  EXPECT_TRUE(write_under(two, 0, 8).races());
}

TEST_F(Order, ALaunchMeetsItsRivalHoweverLate) {
  write(one, 0, kData);
  const auto successor = begin_launch(end(*launch));
  EXPECT_TRUE(read(team(successor, 0), 0, kData).is_clean());
  end(*successor);
  EXPECT_TRUE(read(team(begin_launch(), 0), 0, kData).races());
}

TEST_F(Order, UnorderedReadersAreAllRemembered) {
  Past all_but_first;
  read(one, 0, kData);
  end(*launch);
  for (int count = 0; count < 20; ++count) {
    const auto reader = begin_launch();
    read(team(reader, 0), 0, kData);
    all_but_first.join(end(*reader));
  }
  EXPECT_TRUE(write(team(begin_launch(all_but_first), 0), 0, kData).races());
}

TEST_F(Order, TooManyUnorderedLaunchesAreALimit) {
  Verdict last;
  for (int count = 0; count < 40; ++count) {
    const auto reader = begin_launch();
    last = read(team(reader, 0), 0, kData);
    end(*reader);
  }
  EXPECT_EQ(last.limits, std::set{Limit::kUnorderedLaunches});
}

TEST_F(Order, ACopyMeetsAKernelWhicheverComesFirst) {
  write(one, 0, kData);
  EXPECT_TRUE(copy({}, Use::kRead, 0, 100).conflicts.empty());
  const Past after = end(*launch);
  EXPECT_EQ(check_against_copies(history, shadow, *launch).conflicts.size(), 1U);
  EXPECT_TRUE(copy(after, Use::kRead, 0, 100).conflicts.empty());
  EXPECT_TRUE(copy({}, Use::kRead, kData + 4, 100).conflicts.empty());
  const CopyVerdict late = copy({}, Use::kRead, 0, 100);
  ASSERT_EQ(late.conflicts.size(), 1U);
  EXPECT_EQ(late.conflicts.front().offset, kData);
}

TEST_F(Order, TwoCopiesMeetIfOneWrites) {
  copy({}, Use::kRead, 0, 100);
  EXPECT_TRUE(copy({}, Use::kRead, 50, 100).conflicts.empty());
  EXPECT_EQ(copy({}, Use::kWrite, 120, 100).conflicts.size(), 1U);
}

TEST_F(Order, TwoWorkersCannotBothMissAConflict) {
  constexpr unsigned kWords = kBytes / 4;
  std::array<std::vector<bool>, 2> has_raced;
  std::latch start(2);
  const auto work = [&](TeamOrder& worker, Use use, std::vector<bool>& found) {
    start.arrive_and_wait();
    for (unsigned word = 0; word < kWords; ++word)
      found.push_back(plain(worker, by(0, word * 4), use).races());
  };
  std::thread other(work, std::ref(one), Use::kRead, std::ref(has_raced[0]));
  work(two, Use::kWrite, has_raced[1]);
  other.join();
  for (unsigned word = 0; word < kWords; ++word)
    EXPECT_NE(has_raced[0][word], has_raced[1][word]) << word;
}

}  // namespace
}  // namespace tenure::check
