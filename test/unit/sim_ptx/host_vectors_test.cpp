// Each instruction gives the same on the host's vectors as it does lane by lane.

#include "sim/lanes/host_vectors.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "common/base/text.h"
#include "harness.h"

namespace tenure::sim::ptx {
namespace {

/// Sixteen values whose low halves are awkward too.
constexpr std::string_view kValues = R"(.global .u64 values[] = {0, 1, 7, 31, 64, -1, -7,
  0x8000000080000000, 0x7FFFFFFF7FFFFFFF, 0x7FF000007F800000, 0xC004000040200000,
  0x41E000004F000000, 0xC1E00000CF000000, 0x3FE80000BF400000, 0x0000000100000005, 0x7FFFFFFF};
  .global .align 16 .b8 area[16384];)";

/// Each thread takes a pair of them into %q1 and %q2, and one more into %q3. In every second warp,
/// a third of the lanes skip the code.
std::vector<uint64_t> results_of(std::string_view code) {
  const Outcome outcome = run_body(fmt::format(R"(
    and.b32 %r1, %t, 15; shr.u32 %r2, %t, 4; mad.lo.u32 %r3, %r1, 5, %r2; and.b32 %r3, %r3, 15;
    mad.wide.u32 %q1, %r1, 8, values; ld.u64 %q1, [%q1];
    mad.wide.u32 %q2, %r2, 8, values; ld.u64 %q2, [%q2];
    mad.wide.u32 %q3, %r3, 8, values; ld.u64 %q3, [%q3];
    rem.u32 %r1, %t, 3; setp.eq.u32 %p1, %r1, 0; and.b32 %r2, %t, 32;
    setp.ne.and.u32 %p1, %r2, 0, %p1; @%p1 bra SKIP; {}; SKIP:)",
                                               code),
                                   {.block = {256, 1, 1}}, kValues);
  EXPECT_EQ(outcome.errors, "") << code;
  return outcome.results;
}

/// `form` has a T for each of `types`, and leaves a `result` in %d; or a T, if that is empty.
void compare(std::string_view form, std::string_view types, std::string_view result = "") {
  for (const std::string_view type : split(types, " ")) {
    std::string code;
    for (const char c : form)
      code += c == 'T' ? type : std::string_view(&c, 1);
    // Bits above the type mean nothing, and which NaN is passed on is the host compiler's choice.
    const std::string_view kept = result.empty() ? type : result;
    if (kept.starts_with('f'))
      code += fmt::format("; setp.nan.{0} %p2, %d, %d; selp.b64 %d, -1, %d, %p2", kept);
    code += fmt::format("; cvt.u64.u{} %d, %d", kept.substr(1));

    host_vectors() = HostVectors::kNone;
    const std::vector<uint64_t> expected = results_of(code);
    for (const HostVectors vectors : {HostVectors::kAvx2, HostVectors::kAvx512}) {
      host_vectors() = std::min(vectors, widest_host_vectors());
      EXPECT_EQ(results_of(code), expected) << code;
    }
  }
}

constexpr std::string_view kIntegers = "u16 s16 u32 s32 u64 s64";
constexpr std::string_view kFloats = "f32 f64";

TEST(HostVectors, AgreeOnIntegers) {
  for (const std::string_view name :
       split("add sub mul.lo mul.hi div rem min max and or xor shl shr", " "))
    compare(fmt::format("{}.T %d, %q1, %q2", name), kIntegers);
  compare("abs.T %d, %q1; neg.T %d, %d; mad.lo.T %d, %d, %q2, %q3", kIntegers);
  compare("mul.wide.T %d, %q1, %q2", "u32 s32", "u64");
  compare("bfe.T %d, %q1, %q2, %q3", "u32");
  compare("shf.l.wrap.T %d, %q1, %q2, %q3; shf.r.wrap.T %d, %d, %q1, %q2", "b32");
  compare("mov.T {%r1, %r2}, %q1; mov.T %d, {%r2, %r1}", "b64");
}

TEST(HostVectors, AgreeOnFloats) {
  for (const std::string_view mode : {"", ".ftz", ".rm"}) {
    for (const std::string_view name : split("add sub mul div min max", " "))
      compare(fmt::format("{}{}.T %d, %q1, %q2", name, mode), kFloats);
    for (const std::string_view name : split("abs neg rcp sqrt rsqrt", " "))
      compare(fmt::format("{}{}.T %d, %q1", name, mode), kFloats);
    compare(fmt::format("fma{}.T %d, %q1, %q2, %q3", mode), kFloats);
  }
  compare("copysign.T %d, %q1, %q2", kFloats);
  compare("add.sat.T %d, %q1, %q2", "f32");
}

TEST(HostVectors, AgreeOnComparisons) {
  for (const std::string_view name :
       split("eq ne lt le gt ge equ neu ltu leu gtu geu num nan", " "))
    compare(fmt::format("setp.{}.T %p0, %q1, %q2; selp.b64 %d, %q1, %q3, %p0", name),
            name.size() == 2 ? "s16 u32 s32 u64 s64 f32 f64 ftz.f32" : kFloats, "u64");
}

TEST(HostVectors, AgreeOnConversions) {
  compare("cvt.s64.T %d, %q1", "u8 s8 u16 s16 u32 s32", "u64");
  for (const std::string_view type : split(kFloats, " ")) {
    compare(fmt::format("cvt.rn.{}.T %d, %q1", type), "u32 s32 u64 s64 f32 f64", type);
    for (const std::string_view mode : {"rni", "rzi", "rmi", "rpi"})
      compare(fmt::format("cvt.{}.T.{} %d, %q1", mode, type), fmt::format("u32 s32 s64 {}", type));
  }
}

TEST(HostVectors, AgreeOnAccesses) {
  // A warp's bytes are fewer than a vector's, and nothing beyond them is touched.
  compare(
      "mad.wide.u32 %q4, %t, 1, area; setp.lt.u32 %p2, %t, 32; @%p2 st.T [%q4], %q3; ld.T %d, "
      "[%q4]",
      "u8", "u64");
  // Side by side, spaced, backwards and all at one address.
  for (const std::string_view index :
       {"mov.u32 %r1, %t", "mul.lo.u32 %r1, %t, 3", "xor.b32 %r1, %t, 31", "mov.u32 %r1, 3"}) {
    for (const auto& [type, bytes] : {std::pair("s8", 1), {"u16", 2}, {"s32", 4}, {"u64", 8}}) {
      compare(fmt::format("{}; mad.wide.u32 %q4, %r1, {}, area; st.T [%q4], %q3; ld.T %d, [%q4]",
                          index, bytes),
              type, "u64");
      compare(fmt::format("{}; .local .b64 x[9]; and.b32 %r1, %r1, 7; mov.u64 %q4, x; mad.wide.u32 "
                          "%q4, %r1, {}, %q4;"
                          "st.local.T [%q4], %q3; st.local.T [%q4+{}], %q1; ld.local.T %d, [%q4]",
                          index, bytes, bytes),
              type, "u64");
    }
    compare(fmt::format("{}; mad.wide.u32 %q4, %r1, 16, area; st.v2.T [%q4], {{%q1, %q3}};"
                        "ld.v2.T {{%q5, %d}}, [%q4]; sub.T %d, %d, %q5",
                        index),
            "u32 u64");
  }
}

}  // namespace
}  // namespace tenure::sim::ptx
