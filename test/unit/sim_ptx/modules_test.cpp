// What the parser and the linker accept, and how they refuse the rest.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "harness.h"
#include "sim/ptx/image.h"

namespace tenure::sim::ptx {
namespace {

using testing::HasSubstr;

std::string module(std::string_view text) { return fmt::format("{}{}", kHeader, text); }
std::string kernel(std::string_view body) {
  return module(fmt::format(".entry k() {{ .reg .b32 %r<2>; .reg .pred %p; {} }}", body));
}

TEST(Modules, RefusalsNameTheCause) {
  const std::pair<std::string, std::string_view> cases[] = {
      {"", "expected '.version', but the text ends"},
      {"\x7F", "not text"},
      {".version 8.0 .target sm_80", "only .address_size 64"},
      {module("/* "), "a comment does not end"},
      {module(".file 1 \"a"), "a string does not end"},
      {module(".global .b8 " + std::string(70'000, 'x')), "longer than the limit"},
      {module(".global .b64 x[0x7FFFFFFF][0x7FFFFFFF];"), "up to the limit"},
      {module(".global .b8 x[2000000];"), "do not fit in device memory"},
      {module(".global .align 3 .b8 x;"), "power of two"},
      {module(".global .b8 x[1] = {1, 2};"), "more initial values"},
      {module(".global .u64 x = y;"), "y is not defined"},
      {module(".entry k(.param .b8 a[40000]) {}"), "parameters take more than the limit"},
      {kernel(std::string(100, '{')), "nest deeper than the limit"},
      {kernel("mov.b32 %r0, {{{{1}}}};"), "expected a number"},
      {kernel("\n\nwgmma.fence.sync.aligned;"),
       "PTX line 6, in k: the software GPU does not support the instruction wgmma.fence"},
      {kernel("add.fancy.u32 %r0, 1, 2;"), "does not support the instruction add.fancy.u32"},
      {kernel("add.u32 %r0, 1;"), "takes 3 operands, not 2"},
      {kernel("add.u32 %r2, 1, 1;"), "%r2 is not defined"},
      {kernel("add.u32 %tid.x, 1, 1;"), "only to a register"},
      {kernel("add.u32 %r0, %p, 1;"), "cannot read the operand '%p'"},
      {kernel("{ INNER: } bra INNER;"), "the label INNER is not defined"},
      {kernel(".local .b8 x[600000];"), "local variables take more than the limit"},
      {kernel("call k;"), "cannot be called"},
  };
  for (const auto& [text, words] : cases)
    EXPECT_THAT(refusal_of({text}), HasSubstr(words));
}

TEST(Modules, EveryTruncationIsRefusedOrLoads) {
  const std::string whole =
      kernel("L: .loc 1 2 3\n @!%p ld.global.v2.u32 {%r0, %r1}, [0x10]; { call.uni free, (); }");
  EXPECT_EQ(refusal_of({whole}), "loads");
  for (size_t size = kHeader.size() + 1; size < whole.size(); ++size)
    EXPECT_THAT(refusal_of({whole.substr(0, size)}), HasSubstr("PTX line"));
}

TEST(Modules, LinkAcrossEachOther) {
  const std::string caller = module(".extern .func f(); .entry k() { call f; }");
  const std::string strong = module(".visible .func f() {}");
  const std::string broken_weak = module(".weak .func f() { call missing; }");
  EXPECT_THAT(refusal_of({caller}), HasSubstr("f is not defined"));
  EXPECT_THAT(refusal_of({caller, module(".func f() {}")}), HasSubstr("f is not defined"));
  EXPECT_THAT(refusal_of({caller, broken_weak}), HasSubstr("missing is not defined"));
  EXPECT_EQ(refusal_of({caller, broken_weak, strong}), "loads");
  EXPECT_EQ(refusal_of({broken_weak}), "loads");
  EXPECT_THAT(refusal_of({strong, strong}), HasSubstr("f is defined twice"));
  EXPECT_EQ(refusal_of({caller, module(".func g() {} .visible .func f(); .alias f, g;")}), "loads");
}

TEST(Modules, TextKeepsItsSourceLines) {
  const std::string text = kernel("\n.loc 1 12 5\ntrap;\n") + "\n.file 1 \"/src\" \"a.c\"";
  const Image image = read_text(text).value();
  EXPECT_EQ(image.find_line(0, 4).front().line, 0);
  const SourceFrame source = image.find_line(0, 6).front();
  EXPECT_EQ(std::tuple(source.file, source.line, source.column), std::tuple("/src/a.c", 12, 5));
}

TEST(Modules, PathsLoseTheirEscapes) {
  const std::string text = kernel("\n.loc 1 12 5\ntrap;\n") + R"( .file 1 "/\303\251" "a\\\"\t.c")";
  EXPECT_EQ(read_text(text).value().find_line(0, 6).front().file, "/é/a\\\"\t.c");
}

TEST(Modules, EachOfOneTextHasItsOwnFiles) {
  const std::string text =
      module(".file 1 \"a.c\"\n") +
      ".version 8.3\n.target sm_90a\n.address_size 64\n.file 1 \"b.c\"\n.loc 1 7 0\n";
  const Image image = read_text(text).value();
  EXPECT_EQ(image.find_line(1, 10).front().file, "b.c");
  EXPECT_EQ(std::tuple(image.architecture, image.suffix, image.ptx_version),
            std::tuple(90, 'a', 83));
}

}  // namespace
}  // namespace tenure::sim::ptx
