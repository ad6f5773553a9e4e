#include "common/image/offload_binary.h"

#include <gmock/gmock.h>

#include <cstring>

#include "common/image/target.h"

namespace tenure {
namespace {

using namespace std::string_literals;
using testing::HasSubstr;

/// A header, an entry, two string pairs, their strings and an image, as clang lays them out.
std::string wrapper() {
  const std::string strings = "triple\0amdgcn-amd-amdhsa\0arch\0gfx90a\0"s;
  constexpr uint64_t kStrings = 104;
  const uint64_t image = kStrings + strings.size();
  const uint64_t words[] = {
      0x1'ad10'ff10, image + 5, 32,       40,           0x1'0001,      72,           2,
      image,         5,         kStrings, kStrings + 7, kStrings + 25, kStrings + 30};
  return std::string(reinterpret_cast<const char*>(words), sizeof words) + strings + "image";
}

Result<OffloadBinary> read(std::string_view text) {
  return read_offload_binary(std::as_bytes(std::span(text)));
}

TEST(OffloadBinary, GivesImageAndTargetAtAnyAlignment) {
  const std::string text = " " + wrapper() + "the next one";
  const Result<OffloadBinary> binary = read(std::string_view(text).substr(1));
  ASSERT_TRUE(binary) << binary.error().message;
  ASSERT_EQ(binary->members.size(), 1);
  EXPECT_EQ(as_text(binary->members[0].image), "image");
  EXPECT_EQ(binary->members[0].triple, "amdgcn-amd-amdhsa");
  EXPECT_EQ(binary->size, wrapper().size());
}

TEST(OffloadBinary, GivesEachOfSeveralImages) {
  // Version 2 counts its entries, and its string pairs have a third word.
  const std::string rest = "triple\0amdgpu9.50-amd-amdhsa\0firstsecond"s;
  constexpr uint64_t kRest = 136;
  const uint64_t header[] = {0x2'ad10'ff10, kRest + rest.size(), 32, 2};
  const uint64_t entries[2][5] = {{0x1'0001, 112, 0, kRest + 29, 5},
                                  {0x1'0001, 112, 1, kRest + 34, 6}};
  const uint64_t pair[] = {kRest, kRest + 7, 21};
  const std::string text = std::string(as_text(bytes_of(header))) +
                           std::string(as_text(bytes_of(entries))) +
                           std::string(as_text(bytes_of(pair))) + rest;
  const Result<OffloadBinary> binary = read(text);
  ASSERT_TRUE(binary) << binary.error().message;
  ASSERT_EQ(binary->members.size(), 2);
  EXPECT_EQ(as_text(binary->members[0].image), "first");
  EXPECT_EQ(as_text(binary->members[1].image), "second");
  EXPECT_EQ(binary->members[1].triple, "amdgpu9.50-amd-amdhsa");
}

TEST(Target, KnowsBothOfAmdsTriples) {
  for (const char* triple : {"amdgcn-amd-amdhsa", "amdgpu-amd-amdhsa", "amdgpu9.4-amd-amdhsa"}) {
    EXPECT_EQ(target_of_triple(triple), Target::kAmd);
    EXPECT_EQ(processor_in_triple(triple), "");
  }
  EXPECT_EQ(processor_in_triple("amdgpu9.0a-amd-amdhsa"), "gfx90a");
  EXPECT_EQ(processor_in_triple("amdgpu11.00-amd-amdhsa"), "gfx1100");
  EXPECT_EQ(target_of_triple("spirv64-intel"), std::nullopt);
}

TEST(OffloadBinary, RefusesEveryTruncation) {
  const std::string whole = wrapper();
  for (size_t size = 0; size < whole.size(); ++size)
    EXPECT_FALSE(read(whole.substr(0, size))) << size;
}

TEST(OffloadBinary, RefusesEveryOffsetThatPointsOutside) {
  for (const size_t word : {1, 2, 5, 6, 7, 8, 9, 10, 11, 12}) {
    for (const uint64_t value : {uint64_t{wrapper().size() + 1}, UINT64_MAX, uint64_t{1} << 60}) {
      std::string text = wrapper();
      std::memcpy(&text[word * sizeof value], &value, sizeof value);
      EXPECT_FALSE(read(text)) << word << " " << value;
    }
  }
}

TEST(OffloadBinary, NamesAnUnknownVersion) {
  std::string text = wrapper();
  text[4] = 9;
  EXPECT_THAT(read(text).error().message, HasSubstr("version 9"));
}

}  // namespace
}  // namespace tenure
