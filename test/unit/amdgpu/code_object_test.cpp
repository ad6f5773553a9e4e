// What we read from code objects that clang made, for one processor of each encoding.

#include <gtest/gtest.h>

#include <string>

#include "common/image/amdgpu_metadata.h"
#include "common/image/image.h"
#include "common/image/references.h"

namespace tenure {
namespace {

class CodeObject : public testing::TestWithParam<std::string> {
 protected:
  const bool is_gfx90a = GetParam().starts_with('v');
  const Pages file = map_file((KERNELS_FOLDER "/" + GetParam() + ".hsaco").c_str()).value();
  const Image image = Image::parse(file.get()).value();
};

TEST_P(CodeObject, NamesItsProcessorAndWavefront) {
  EXPECT_EQ(image.architecture(), is_gfx90a ? "gfx90a" : GetParam());
  EXPECT_EQ(read_amdgpu_metadata(*image.elf()).value().at(0).wavefront_size, is_gfx90a ? 64U : 32U);
}

TEST_P(CodeObject, TellsWhichVariablesItUses) {
  for (const std::string name : {"unused_before", "used_by_code", "used_by_data", "unused_after"}) {
    ASSERT_NE(image.elf()->find_symbol(name), nullptr) << name;
    EXPECT_EQ(may_use(image, name), name.starts_with("used")) << name;
  }
}

INSTANTIATE_TEST_SUITE_P(Each, CodeObject,
                         testing::Values("v4", "v5", "v6", "gfx1030", "gfx1100", "gfx1201",
                                         "gfx1250"));

}  // namespace
}  // namespace tenure
