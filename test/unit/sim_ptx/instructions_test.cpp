// Each instruction family against values worked out from the PTX ISA's definitions.

#include <gtest/gtest.h>

#include <algorithm>

#include "harness.h"

namespace tenure::sim::ptx {
namespace {

struct Case {
  std::string_view code;
  uint64_t expected;
};

/// The result is in the last of %d, %p0, %h0 and %r0 that the code mentions.
std::string with_result(std::string_view code) {
  const auto last = [&](std::string_view name) { return code.rfind(name) + 1; };
  const std::pair<size_t, std::string_view> endings[] = {{last("%d"), ""},
                                                         {last("%p0"), "selp.b64 %d, 1, 0, %p0;"},
                                                         {last("%h0"), "cvt.u64.u16 %d, %h0;"},
                                                         {last("%r0"), "cvt.u64.u32 %d, %r0;"}};
  return fmt::format("{}; {}", code, std::ranges::max(endings).second);
}

/// A whole warp and a lone lane take different paths through the interpreter.
void check(std::initializer_list<Case> cases) {
  for (const auto& [code, expected] : cases) {
    const Outcome outcome = run_body(with_result(code), {.block = {33, 1, 1}});
    EXPECT_EQ(outcome.errors, "") << code;
    EXPECT_EQ(outcome.results.front(), expected) << code;
    EXPECT_EQ(outcome.results.back(), expected) << code;
  }
}

TEST(Instructions, IntegerArithmetic) {
  check({
      {"add.s16 %h0, 0x7FFF, 2", 0x8001},
      {"add.sat.s32 %r0, 0x7FFFFFFF, 1", 0x7FFFFFFF},
      {"sub.sat.s32 %r0, -2147483647, 5", 0x80000000},
      {"sub.u64 %d, 1, 2", UINT64_MAX},
      {"mul.lo.s32 %r0, -3, 5", 0xFFFFFFF1},
      {"mul.hi.s32 %r0, -3, 5", 0xFFFFFFFF},
      {"mul.hi.u32 %r0, -3, 5", 4},
      {"mul.hi.u64 %d, -1, -1", UINT64_MAX - 1},
      {"mul.hi.s64 %d, -1, -1", 0},
      {"mul.wide.s32 %d, -3, 5", 0xFFFFFFFFFFFFFFF1},
      {"mul.wide.u16 %r0, 0xFFFF, 0xFFFF", 0xFFFE0001},
      {"mad.lo.s32 %r0, 3, 4, -2", 10},
      {"mad.hi.sat.s32 %r0, 0x40000000, 8, 0x7FFFFFFF", 0x7FFFFFFF},
      {"mad.wide.u32 %d, 0x80000000, 4, 0x100000000", 0x300000000},
      {"mul24.lo.s32 %r0, 0x7FFFFFFF, 2", 0xFFFFFFFE},
      {"mul24.hi.u32 %r0, 0xFFFFFF, 0x10000", 0xFFFFFF},
      {"mad24.lo.u32 %r0, 0x1000002, 3, 1", 7},
      {"div.s32 %r0, -7, 2", 0xFFFFFFFD},
      {"div.u32 %r0, -7, 2", 0x7FFFFFFC},
      {"div.s32 %r0, 0x80000000, -1", 0x80000000},
      {"div.u64 %d, 7, 0", UINT64_MAX},
      {"rem.s32 %r0, -7, 2", 0xFFFFFFFF},
      {"rem.s64 %d, 0x8000000000000000, -1", 0},
      {"abs.s16 %h0, -5", 5},
      {"neg.s32 %r0, 1", 0xFFFFFFFF},
      {"min.s32 %r0, -1, 1", 0xFFFFFFFF},
      {"max.u16 %h0, -1, 1", 0xFFFF},
      {"sad.s32 %r0, -3, 4, 10", 17},
      {"dp4a.s32.u32 %r0, 0x01FF0203, 0x02FF0101, 1000", 752},
      {"dp2a.hi.u32.s32 %r0, 0x00020003, 0xFF050000, 0", 13},
  });
}

TEST(Instructions, CarryChains) {
  check({
      {"add.cc.u32 %r1, -1, 1; addc.u32 %r0, 5, 0", 6},
      {"add.cc.u64 %q1, -1, 1; addc.cc.u64 %q1, -1, 0; addc.u64 %d, 0, 0", 1},
      {"sub.cc.u32 %r1, 0, 1; subc.u32 %r0, 5, 1", 3},
      {"sub.cc.s64 %q1, 1, 1; subc.s64 %d, 5, 1", 4},
      {"mad.lo.cc.u32 %r1, -1, -1, -1; madc.hi.u32 %r0, -1, -1, 0", 0xFFFFFFFF},
  });
}

TEST(Instructions, Bits) {
  check({
      {"xor.b32 %r0, 0b1100, 0b1010", 6},
      {"not.b16 %h0, 1", 0xFFFE},
      {"not.pred %p1, %p2; or.pred %p2, %p1, %p3; and.pred %p0, %p1, %p2", 1},
      {"cnot.b32 %r0, 0", 1},
      {"lop3.b32 %r0, 0xF0, 0xCC, 0xAA, 0x1A", 0x1A},
      {"shl.b32 %r0, 1, 32", 0},
      {"shl.b64 %d, 1, 64", 0},
      {"shr.s32 %r0, -8, 100", 0xFFFFFFFF},
      {"shr.u32 %r0, -8, 1", 0x7FFFFFFC},
      {"shr.u16 %h0, -1, 16", 0},
      {"shf.l.wrap.b32 %r0, 0x80000000, 1, 33", 3},
      {"shf.r.clamp.b32 %r0, 1, 2, 40", 2},
      {"popc.b64 %r0, -1", 64},
      {"clz.b32 %r0, 0", 32},
      {"clz.b64 %r0, 1", 63},
      {"brev.b32 %r0, 6", 0x60000000},
      {"bfind.u32 %r0, 0", 0xFFFFFFFF},
      {"bfind.s32 %r0, -9", 3},
      {"bfind.shiftamt.u64 %r0, 4", 61},
      {"bfe.u32 %r0, 0xABCD, 4, 8", 0xBC},
      {"bfe.s32 %r0, 0xABCD, 4, 8", 0xFFFFFFBC},
      {"bfe.s32 %r0, 0x80000000, 28, 8", 0xFFFFFFF8},
      {"bfe.s64 %d, -1, 3, 0", 0},
      {"bfi.b32 %r0, 0xFF, 0x10001, 4, 4", 0x100F1},
      {"bmsk.clamp.b32 %r0, 28, 40", 0xF0000000},
      {"szext.wrap.s32 %r0, 0x18, 4", 0xFFFFFFF8},
      {"prmt.b32 %r0, 0x33221100, 0x77665584, 0xC147", 0xFF118477},
      {"prmt.b32.f4e %r0, 0x33221100, 0x77665544, 1", 0x44332211},
      {"mov.b64 %d, {0x11, 0x22}", 0x2200000011},
      {"mov.b64 %q1, 0x4444333322221111; mov.b64 {_, %h1, %h0, _}, %q1", 0x3333},
  });
}

TEST(Instructions, FloatingArithmetic) {
  check({
      {"add.f32 %r0, 0f3F800000, 0f33800000", 0x3F800000},
      {"add.rp.f32 %r0, 0f3F800000, 0f33800000", 0x3F800001},
      {"sub.rm.f64 %d, 1.0, 1e-30", 0x3FEFFFFFFFFFFFFF},
      {"sub.rm.f32 %r0, 1.0, 1.0", 0x80000000},
      {"mul.rz.f32 %r0, 0f7F7FFFFF, 2.0", 0x7F7FFFFF},
      {"mul.f32 %r0, 0f00800000, 0.5", 0x00400000},
      {"mul.ftz.f32 %r0, 0f80800000, 0.5", 0x80000000},
      {"add.sat.f32 %r0, 0.75, 0.5", 0x3F800000},
      {"fma.rn.f32 %r0, 0f3F800001, 0f3F800001, 0fBF800002", 0x28800000},
      {"fma.rp.f64 %d, 1.0, 1.0, 1e-300", 0x3FF0000000000001},
      {"div.rz.f32 %r0, 1.0, 3.0", 0x3EAAAAAA},
      {"div.rn.f64 %d, 1.0, 3.0", 0x3FD5555555555555},
      {"rcp.approx.ftz.f64 %d, 4.0", 0x3FD0000000000000},
      {"sqrt.rp.f32 %r0, 2.0", 0x3FB504F4},
      {"rsqrt.approx.f32 %r0, 4.0", 0x3F000000},
      {"ex2.approx.ftz.f32 %r0, 3.0", 0x41000000},
      {"lg2.approx.f32 %r0, 8.0", 0x40400000},
      {"cos.approx.f32 %r0, 0.0", 0x3F800000},
      {"neg.f32 %r0, 0.0", 0x80000000},
      {"abs.f64 %d, -2.0", 0x4000000000000000},
      {"copysign.f32 %r0, -1.0, 2.0", 0xC0000000},
      {"min.f32 %r0, 0f7FC00000, 2.0", 0x40000000},
      {"max.f32 %r0, 2.0, 0f7FC00000", 0x40000000},
      {"min.f32 %r0, 0.0, -0.0", 0x80000000},
      {"max.f32 %r0, -0.0, 0.0", 0},
      {"max.NaN.f32 %r1, 2.0, 0f7FC00000; testp.notanumber.f32 %p0, %r1", 1},
  });
}

TEST(Instructions, HalfPrecision) {
  check({
      {"add.f16 %h0, 0x3C00, 0x1000", 0x3C00},
      {"mul.f16x2 %r0, 0x40003C00, 0x42004400", 0x46004400},
      {"mul.ftz.f16 %h0, 0x8400, 0x3800", 0x8000},
      {"fma.rn.relu.f16 %h0, 0xBC00, 0x4000, 0x3C00", 0},
      // A tie but for an addend that a double would lose.
      {"fma.rn.bf16 %h0, 0x3F88, 0x3F88, 0x0080", 0x3F91},
      {"neg.bf16x2 %r0, 0x3F80BF80", 0xBF803F80},
      {"setp.lt.f16x2 %p1|%p0, 0x3C004000, 0x40003C00", 1},
      {"set.lt.f16x2.f16x2 %r0, 0x3C004000, 0x40003C00", 0x3C000000},
      {"set.gt.u32.f16x2 %r0, 0x3C004000, 0x40003C00", 0xFFFF},
      {"cvt.rn.f16x2.f32 %r0, 1.0, 2.0", 0x3C004000},
  });
}

TEST(Instructions, Conversions) {
  check({
      {"cvt.s64.s32 %d, 0xFFFFFFFF", UINT64_MAX},
      {"cvt.u64.s32 %d, 0xFFFFFFFF", UINT64_MAX},
      {"cvt.s64.u32 %d, -1", 0xFFFFFFFF},
      {"cvt.s32.s8 %r0, 0x180", 0xFFFFFF80},
      {"cvt.u16.u64 %r0, 0x12345", 0x2345},
      {"cvt.sat.u8.s32 %r0, -5", 0},
      {"cvt.sat.s32.u64 %r0, -5", 0x7FFFFFFF},
      {"cvt.rn.f32.u64 %r0, 0x8000008000000001", 0x5F000001},
      {"cvt.rz.f32.s32 %r0, 0x7FFFFFFF", 0x4EFFFFFF},
      {"cvt.rm.f64.s64 %d, -9007199254740993", 0xC340000000000001},
      {"cvt.rni.s32.f32 %r0, 2.5", 2},
      {"cvt.rmi.s32.f64 %r0, -2.5", 0xFFFFFFFD},
      {"cvt.rzi.u32.f32 %r0, -7.0", 0},
      {"cvt.rzi.s16.f32 %h0, 1e9", 0x7FFF},
      {"cvt.rzi.u64.f64 %d, 1e30", UINT64_MAX},
      {"cvt.rzi.s32.f32 %r0, 0f7FC00000", 0},
      {"cvt.rzi.s64.f32 %d, 0f7FC00000", 0x8000000000000000},
      {"cvt.rpi.f32.f32 %r0, -0.5", 0x80000000},
      {"cvt.sat.f32.f32 %r0, 0f7FC00000", 0},
      {"cvt.rz.f32.f64 %r0, 0.1", 0x3DCCCCCC},
      {"cvt.f64.f32 %d, 0f00000001", 0x36A0000000000000},
      {"cvt.rn.f16.f32 %h0, 65520.0", 0x7C00},
      {"cvt.f32.f16 %r0, 0x0001", 0x33800000},
      {"cvt.rn.bf16.f32 %h0, 0f3F818000", 0x3F82},
  });
}

TEST(Instructions, Comparisons) {
  check({
      {"setp.lt.s32 %p0, -1, 0", 1},
      {"setp.lo.u32 %p0, -1, 0", 0},
      {"setp.eq.b16 %p0, 0x10001, 1", 1},
      {"setp.ne.f32 %p0, 0f7FC00000, 1.0", 0},
      {"setp.neu.f64 %p0, 0d7FF8000000000000, 1.0", 1},
      {"setp.eq.ftz.f32 %p0, 0f00000001, 0.0", 1},
      {"setp.gt.and.u64 %p0, 2, 1, !%p1", 1},
      {"setp.gt.xor.u64 %p2|%p0, 2, 1, %p1", 0},
      {"set.le.u32.f64 %r0, 1.0, 1.0", 0xFFFFFFFF},
      {"set.le.f32.s32 %r0, 1, 1", 0x3F800000},
      {"slct.b32.f32 %r0, 1, 2, -0.0", 1},
      {"slct.b32.s32 %r0, 1, 2, -1", 2},
      {"testp.subnormal.f32 %p0, 0f00000001", 1},
      {"testp.finite.f64 %p0, 0d7FF0000000000000", 0},
      {"@!%p1 mov.b32 %r0, 1; @%p1 mov.b32 %r0, 2", 1},
  });
}

TEST(Instructions, LoadsAndStores) {
  check({
      {"st.global.u8 [cells+1], 0x80; ld.global.s8 %r0, [cells+1]", 0xFFFFFF80},
      {"st.v4.u16 [cells], {1, 2, 3, 4}; ld.global.nc.v2.u32 {_, %r0}, [cells]", 0x40003},
      {".local .b32 x[2]; cvta.local.u64 %q1, x; st.u32 [%q1+4], 7; ld.local.u32 %r0, [x+4]", 7},
      {".shared .b32 s[2]; mov.u32 %r1, s+4; st.shared.u32 [%r1+-4], 7; ld.u32 %r0, [s]", 7},
      {".shared .b8 s; cvta.shared.u64 %q1, s; isspacep.shared %p0, %q1", 1},
      {".local .b8 x; cvta.local.u64 %q1, x; isspacep.global %p0, %q1", 0},
      {"alloca.u64 %q1, 20; stacksave.u64 %q2; alloca.u64 %q3, 900; stackrestore.u64 %q2;"
       "alloca.u64 %q3, 900, 16; st.local.u32 [%q3+896], 1; sub.u64 %d, %q3, %q1",
       32},
      {".const .f32 c[] = {1.0, 2.0}; ld.const.f32 %r0, [c+4]", 0x40000000},
      {".global .u64 p = generic(cells)+8; ld.global.u64 %q1, [p]; sub.u64 %d, %q1, cells", 8},
      {".global .u8 b[1] = {0xFF00(cells+512)}; ld.u8 %q1, [b]; bfe.u64 %q2, cells+512, 8, 8;"
       "sub.u64 %d, %q1, %q2",
       0},
  });
}

TEST(Instructions, FormsOfGcc) {
  check({
      {"vadd.u32.u32.u32.add %r0, 1, 2, 4", 7},
      {"vsub.u32.u32.u32.add %r0, 1, 2, 4", 3},
      {".reg .v2 .u32 %v; mov.v2.u32 %v, {1, 2}; mov.u32 %v.x, 3; st.v2.u32 [cells], %v;"
       "ld.u64 %d, [cells]",
       0x200000003},
      {".reg .v2 .u64 %v; st.u64 [cells+8], 5; ld.v2.u64 %v, [cells];"
       "mov.v2.u64 %v, {%v.y, %v.x}; mov.u64 %d, %v.x",
       5},
      {"mov.u32 %r1, %laneid; shfl.idx.b32 %r0, %r1, 0, 31", 0},
      {"mov.pred %p1, 1; vote.ballot.b32 %r1, %p1; and.b32 %r0, %r1, 1", 1},
  });
}

TEST(Instructions, FormsOfSm90) {
  check({
      {"add.s16x2 %r0, 0x0001FFFF, 0x00010002", 0x00020001},
      {"min.s16x2 %r0, 0x0001FFFF, 0x00020002", 0x0001FFFF},
      {"max.u16x2 %r0, 0x0001FFFF, 0x00020002", 0x0002FFFF},
      {"min.relu.s16x2 %r0, 0x0001FFFF, 0x00020002", 0x00010000},
      {"max.relu.s32 %r0, -4, -5", 0},
      {"elect.sync %r0|%p1, -1", 0},
      {"mov.u32 %r0, %cluster_nctarank", 1},
  });
}

TEST(Instructions, Atomics) {
  const auto after = [](std::string_view atomic) {
    return run_body(fmt::format("st.u64 [cells], 5; {}; ld.u64 %d, [cells];", atomic)).results[0];
  };
  EXPECT_EQ(after("red.add.u64 [cells], -6"), UINT64_MAX);
  EXPECT_EQ(after("atom.global.min.s32 %r0, [cells], -1"), 0xFFFFFFFF);
  EXPECT_EQ(after("atom.min.u32 %r0, [cells], -1"), 5);
  EXPECT_EQ(after("atom.inc.u32 %r0, [cells], 5"), 0);
  EXPECT_EQ(after("atom.dec.u32 %r0, [cells], 3"), 3);
  EXPECT_EQ(after("atom.acq_rel.sys.xor.b32 %r0, [cells], 6"), 3);
  EXPECT_EQ(after("atom.cas.b64 %q0, [cells], 4, 9"), 5);
  EXPECT_EQ(after("atom.cas.b16 %h0, [cells], 5, 9"), 9);
  EXPECT_EQ(after("atom.exch.b32 %r0, [cells], 8; st.u32 [cells+4], %r0"), 0x500000008);
  EXPECT_EQ(after("atom.add.f32 %r0, [cells], 0f00000001"), 0);
  EXPECT_EQ(after("atom.add.f64 %q0, [cells], 0d0000000000000001"), 6);
  EXPECT_EQ(after("atom.add.noftz.f16x2 %r0, [cells], 0x3C000001"), 0x3C000006);
}

}  // namespace
}  // namespace tenure::sim::ptx
