#include <gmock/gmock.h>

#include <string>
#include <string_view>

#include "common/image/amdgpu_metadata.h"

namespace tenure {
namespace {

using testing::HasSubstr;
using namespace std::string_literals;

// Just enough MessagePack, for values that fit its shortest forms.
std::string byte(int value) { return {static_cast<char>(value)}; }
std::string text(std::string_view value) { return byte(0xa0 + value.size()).append(value); }
std::string map(int pairs) { return byte(0x80 + pairs); }
std::string array(int items) { return byte(0x90 + items); }

/// One kernel with one argument, whose offset is the encoded value `offset`.
std::string document(const std::string& offset = byte(8)) {
  return map(2) + text("amdhsa.version") + array(2) + byte(1) + byte(2) +                //
         text("amdhsa.kernels") + array(1) + map(9) +                                    //
         text(".args") + array(1) + map(4) + text(".name") + text("not the kernel's") +  //
         text(".offset") + offset + text(".size") + byte(4) + text(".value_kind") +
         text("by_value") +                                                                     //
         text(".name") + text("k") + text(".symbol") + text("k.kd") +                           //
         text(".unknown") + map(1) + text(".name") + text("nor this") +                         //
         text(".kernarg_segment_size") + byte(16) + text(".kernarg_segment_align") + byte(8) +  //
         text(".max_flat_workgroup_size") + "\xcd\x04\x00"s +                                   //
         text(".wavefront_size") + byte(32) + text(".uses_dynamic_stack") + "\xc3";
}

auto parse(const std::string& bytes) {
  return parse_amdgpu_metadata(std::as_bytes(std::span(bytes)));
}

std::string error_of(const std::string& bytes) {
  const auto kernels = parse(bytes);
  return kernels ? "" : kernels.error().message;
}

TEST(Metadata, ReadsAKernelAndSkipsTheRest) {
  const auto kernels = parse(document()).value();
  ASSERT_EQ(kernels.size(), 1U);
  EXPECT_EQ(kernels[0].name, "k");
  EXPECT_EQ(kernels[0].symbol, "k.kd");
  EXPECT_EQ(kernels[0].argument_bytes, 16U);
  EXPECT_EQ(kernels[0].max_workgroup_size, 1024U);
  EXPECT_EQ(kernels[0].wavefront_size, 32U);
  EXPECT_TRUE(kernels[0].uses_dynamic_stack);
  EXPECT_THAT(kernels[0].arguments, testing::ElementsAre(testing::FieldsAre(8, 4, "by_value")));
}

TEST(Metadata, RefusesAnArgumentOutsideTheBlock) {
  EXPECT_THAT(error_of(document(byte(13))), HasSubstr("argument of 4 bytes at offset 13 of 16"));
  EXPECT_THAT(error_of(document("\xce\xff\xff\xff\xfe")), HasSubstr("at offset 4294967294"));
}

TEST(Metadata, RefusesASizeThatIsNoSize) {
  for (const std::string& offset :
       {byte(-1), text("8"), "\xcf\0\0\0\1\0\0\0\0"s, byte(0xc0), map(0), "\xca\0\0\0\0"s})
    EXPECT_THAT(error_of(document(offset)), HasSubstr(".offset is not an unsigned 32-bit number"));
}

TEST(Metadata, RefusesEveryTruncation) {
  for (size_t size = 0; size < document().size(); ++size)
    EXPECT_THAT(error_of(document().substr(0, size)), HasSubstr("cut short")) << size;
}

TEST(Metadata, KeepsArgumentsInsideTheBlockWhateverByteChanges) {
  const std::string intact = document();
  for (size_t position = 0; position < intact.size(); ++position) {
    for (int value = 0; value < 256; ++value) {
      const auto kernels = parse(std::string(intact).replace(position, 1, byte(value)));
      for (const auto& kernel : kernels.value_or(std::vector<AmdgpuKernelMetadata>())) {
        for (const AmdgpuArgument& argument : kernel.arguments)
          ASSERT_LE(uint64_t{argument.offset} + argument.size, kernel.argument_bytes);
      }
    }
  }
}

TEST(Metadata, HasLimits) {
  EXPECT_THAT(error_of(std::string(1000, '\x91')), HasSubstr("nests more than 16 deep"));
  EXPECT_THAT(error_of(map(1) + text("amdhsa.kernels") + "\xdd\xff\xff\xff\xff"),
              HasSubstr("cut short"));
  EXPECT_THAT(error_of(map(0)), HasSubstr("no amdhsa.kernels"));
  const Pages untouched = map_pages(kMostAmdgpuMetadataBytes + 1).value();
  EXPECT_THAT(parse_amdgpu_metadata(untouched.get()).error().message,
              HasSubstr("the limit is 256"));
}

}  // namespace
}  // namespace tenure
