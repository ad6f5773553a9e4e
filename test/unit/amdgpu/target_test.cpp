#include <gtest/gtest.h>

#include <string>

#include "common/image/amdgpu_target.h"

namespace tenure {
namespace {

std::string id_of(uint32_t flags, int version = 5) {
  Elf64_Ehdr header{.e_flags = flags};
  header.e_ident[EI_ABIVERSION] = version - 2;
  return amdgpu_target_id(header);
}

std::string mismatch(const char* image, const char* device) {
  const Status status =
      check_amdgpu_target(AmdgpuTarget::parse(image), AmdgpuTarget::parse(device));
  return status ? "" : status.error().message;
}

TEST(Target, NamesOnlyTheFeaturesThatAnImageFixes) {
  EXPECT_EQ(id_of(0x53f), "gfx90a");
  EXPECT_EQ(id_of(0x73f), "gfx90a:xnack+");
  EXPECT_EQ(id_of(0xe2f), "gfx906:sramecc+:xnack-");
  EXPECT_EQ(id_of(0x036), "gfx1030");
  EXPECT_EQ(id_of(0x0100055f, 6), "gfx9-4-generic");
  EXPECT_EQ(id_of(0x33f, 3), "gfx90a");
  EXPECT_EQ(id_of(0x0fe), "unknown-gfx-0xfe");
}

TEST(Target, ParsesTheRuntimesNames) {
  EXPECT_EQ(AmdgpuTarget::parse("amdgcn-amd-amdhsa--gfx90a:xnack-:other+:sramecc+").id(),
            "gfx90a:sramecc+:xnack-");
  EXPECT_EQ(AmdgpuTarget::parse("amdgcn-amd-amdhsa--gfx10-3-generic").id(), "gfx10-3-generic");
}

TEST(Target, AnOpenFeatureMatchesEitherSetting) {
  EXPECT_EQ(mismatch("gfx90a", "gfx90a:sramecc+:xnack-"), "");
  EXPECT_EQ(mismatch("gfx90a:xnack+", "gfx90a:sramecc-:xnack+"), "");
}

TEST(Target, AMismatchNamesBoth) {
  EXPECT_EQ(mismatch("gfx90a", "gfx906:xnack-"),
            "the image is for gfx90a and the device is gfx906:xnack-");
  EXPECT_EQ(mismatch("gfx90a:sramecc-", "gfx90a:sramecc+"),
            "the image is for gfx90a:sramecc- and the device is gfx90a:sramecc+");
  EXPECT_EQ(mismatch("gfx90a:xnack+", "gfx90a:xnack-"),
            "the image is for gfx90a:xnack+ and the device is gfx90a:xnack- (try HSA_XNACK=1)");
  EXPECT_NE(mismatch("gfx103", "gfx1030"), "");
}

}  // namespace
}  // namespace tenure
