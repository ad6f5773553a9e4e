#include "plugins/cuda/compatibility.h"

#include <gtest/gtest.h>

namespace tenure::cuda {
namespace {

bool cubin_runs(std::string_view image, std::string_view device) {
  return check_runs_on(image, Image::Format::kElf, device).has_value();
}

bool ptx_runs(std::string_view image, std::string_view device) {
  return check_runs_on(image, Image::Format::kPtx, device).has_value();
}

TEST(Compatibility, ACubinRunsOnLaterDevicesOfItsGeneration) {
  EXPECT_TRUE(cubin_runs("sm_80", "sm_80"));
  EXPECT_TRUE(cubin_runs("sm_80", "sm_89"));
  EXPECT_TRUE(cubin_runs("sm_100", "sm_103"));
  EXPECT_FALSE(cubin_runs("sm_86", "sm_80"));
  EXPECT_FALSE(cubin_runs("sm_80", "sm_75"));
  EXPECT_FALSE(cubin_runs("sm_80", "sm_90"));
  EXPECT_FALSE(cubin_runs("sm_100", "sm_120"));
}

TEST(Compatibility, PtxRunsOnEveryLaterDevice) {
  EXPECT_TRUE(ptx_runs("sm_80", "sm_80"));
  EXPECT_TRUE(ptx_runs("sm_52", "sm_120"));
  EXPECT_FALSE(ptx_runs("sm_100", "sm_90"));
}

TEST(Compatibility, SuffixesTieCodeToAnArchitectureOrAFamily) {
  EXPECT_TRUE(ptx_runs("sm_90a", "sm_90"));
  EXPECT_FALSE(ptx_runs("sm_90a", "sm_100"));
  EXPECT_FALSE(cubin_runs("sm_100a", "sm_103"));
  EXPECT_TRUE(ptx_runs("sm_100f", "sm_103"));
  EXPECT_FALSE(ptx_runs("sm_100f", "sm_120"));
}

// As ptxas 13.0 judges them.
TEST(Compatibility, Sm101IsSm110AndOfNoOtherFamily) {
  EXPECT_TRUE(ptx_runs("sm_101a", "sm_110"));
  EXPECT_TRUE(ptx_runs("sm_101f", "sm_110"));
  EXPECT_TRUE(ptx_runs("sm_101", "sm_103"));
  EXPECT_FALSE(ptx_runs("sm_101f", "sm_103"));
  EXPECT_FALSE(ptx_runs("sm_100f", "sm_101"));
  EXPECT_FALSE(cubin_runs("sm_100", "sm_101"));
}

TEST(Compatibility, AMismatchNamesBothArchitectures) {
  EXPECT_EQ(check_runs_on("sm_80", Image::Format::kElf, "sm_90").error().message,
            "the image is for sm_80 but the device is sm_90; build with --offload-arch=sm_90");
}

TEST(Compatibility, AMalformedArchitectureIsNamed) {
  for (const std::string name : {"", "sm_", "sm_8x", "sm_-80", "gfx90a", "sm_99999999999999"})
    EXPECT_EQ(check_runs_on(name, Image::Format::kPtx, "sm_80").error().message,
              "'" + name + "' is not an NVIDIA architecture");
}

}  // namespace
}  // namespace tenure::cuda
