#include "runtime/table/mapping_table.h"

#include <gtest/gtest.h>

#include <random>
#include <thread>

namespace tenure::runtime {
namespace {

bool add(MappingTable& table, Range range, HostAddress base) {
  auto mapping = std::make_unique<Mapping>();
  mapping->create(Mapping::Kind::kCopy, range, base);
  MappingTable::Locked found = table.find(range);
  return !found && table.insert(std::move(found), mapping);
}

void remove(MappingTable& table, HostAddress begin) {
  const MappingTable::Locked mapping = table.find(Range::at(begin));
  MappingTable::unlist(mapping);
  delete &*mapping;
}

/// The first address of the mapping that is found, or 0.
HostAddress find(MappingTable& table, Range range) {
  const MappingTable::Locked found = table.find(range);
  return found ? found->host().begin : 0;
}

/// Crowded, so that zones of every width keep meeting.
Range random_range(std::mt19937_64& random, unsigned bits = 28) {
  const HostAddress begin = 1 + random() % (HostAddress{1} << bits);
  return {begin, begin + 1 + random() % (size_t{1} << random() % (bits - 2))};
}

class MappingTableModel : public testing::TestWithParam<unsigned> {};
INSTANTIATE_TEST_SUITE_P(AddressBits, MappingTableModel, testing::Values(17, 20, 28));

TEST_P(MappingTableModel, AgreesWithAPlainList) {
  std::mt19937_64 random(1);  // NOLINT(bugprone-random-generator-seed): a test must repeat.
  MappingTable table;
  std::map<HostAddress, Range> model;
  for (int step = 0; step < 4000; ++step) {
    const Range range = random_range(random, GetParam());
    const auto lowest = std::ranges::find_if(
        model, [&](const auto& entry) { return entry.second.overlaps(range); });
    ASSERT_EQ(find(table, range), lowest != model.end() ? lowest->first : 0);
    ASSERT_EQ(add(table, range, range.begin), lowest == model.end());
    if (lowest == model.end()) {
      model[range.begin] = range;
      ASSERT_EQ(find(table, Range::at(range.end - 1)), range.begin);
    } else if (step % 2 == 0) {
      remove(table, lowest->first);
      model.erase(lowest);
    }
  }
  size_t visited = 0;
  table.for_each(MappingTable::kEverywhere,
                 [&](Mapping& mapping) { visited += model.count(mapping.host().begin); });
  EXPECT_EQ(visited, model.size());
}

TEST(MappingTable, MatchesAPointerBetweenASectionAndItsBase) {
  constexpr HostAddress kBase = 0x100'0000;
  for (const size_t gap : {size_t{8}, size_t{1} << 16, size_t{1} << 30}) {
    MappingTable table;
    const Range section{kBase + gap, kBase + gap + 64};
    ASSERT_TRUE(add(table, section, kBase));
    EXPECT_EQ(find(table, Range::at(kBase)), section.begin);
    EXPECT_EQ(find(table, Range::at(section.begin - 1)), section.begin);
    EXPECT_EQ(find(table, Range::at(kBase - 1)), 0);
    EXPECT_EQ(find(table, Range::at(section.end)), 0);
    EXPECT_EQ(find(table, {kBase, kBase + 1}), 0);
  }
}

TEST(MappingTable, FindsASectionBeyondManyEmptyZones) {
  MappingTable table;
  for (HostAddress begin = 1 << 20; begin < 100 << 20; begin += 1 << 20) {
    ASSERT_TRUE(add(table, {begin, begin + 8}, begin));
    remove(table, begin);
  }
  ASSERT_TRUE(add(table, {200 << 20, 201 << 20}, 4096));
  for (const HostAddress pointer : {4096, 50 << 20, 150 << 20, 4096})
    EXPECT_EQ(find(table, Range::at(pointer)), 200 << 20);
}

TEST(MappingTable, MatchesAPointerAboveASectionWithNegativeIndices) {
  MappingTable table;
  ASSERT_TRUE(add(table, {0x1000, 0x1040}, 0x9'0000));
  EXPECT_EQ(find(table, Range::at(0x8'ffff)), 0x1000);
  EXPECT_EQ(find(table, Range::at(0x9'0000)), 0x1000);
  EXPECT_EQ(find(table, Range::at(0x9'0001)), 0);
}

TEST(MappingTable, RacingThreadsNeverListOverlappingMappings) {
  MappingTable table;
  std::vector<std::jthread> threads;
  threads.reserve(16);
  for (unsigned seed = 0; seed < 16; ++seed)
    threads.emplace_back([&table, random = std::mt19937_64(seed / 2)]() mutable {
      for (int step = 0; step < 200; ++step) {
        const Range range = random_range(random);
        add(table, range, range.begin);
      }
    });
  threads.clear();

  std::multimap<HostAddress, HostAddress> listed;
  table.for_each(MappingTable::kEverywhere, [&](Mapping& mapping) {
    listed.emplace(mapping.host().begin, mapping.host().end);
  });
  ASSERT_GT(listed.size(), 100);
  HostAddress previous_end = 0;
  for (const auto& [begin, end] : listed)
    ASSERT_LE(std::exchange(previous_end, end), begin);
}

}  // namespace
}  // namespace tenure::runtime
