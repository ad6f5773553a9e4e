// Threads that diverge, wait for each other, call functions and fault.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "harness.h"

namespace tenure::sim::ptx {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;

/// The last value of %r0 in each thread of one block.
std::vector<uint64_t> results(uint32_t threads, std::string_view body,
                              std::string_view declarations = "") {
  const Outcome outcome = run_body(fmt::format("{} cvt.u64.u32 %d, %r0;", body),
                                   {.block = {threads, 1, 1}}, declarations);
  EXPECT_EQ(outcome.errors, "");
  return outcome.results;
}

TEST(Warp, Shuffles) {
  EXPECT_THAT(results(4, "shfl.sync.down.b32 %r0, %t, 1, 3, 15;"), ElementsAre(1, 2, 3, 3));
  EXPECT_THAT(results(4, "shfl.sync.up.b32 %r0, %t, 2, 0, 15;"), ElementsAre(0, 1, 0, 1));
  EXPECT_THAT(results(4, "shfl.sync.bfly.b32 %r0, %t, 1, 31, 15;"), ElementsAre(1, 0, 3, 2));
  EXPECT_THAT(results(4, "shfl.sync.idx.b32 %r0, %t, 1, 0x1E1F, 15;"), ElementsAre(1, 1, 3, 3));
  EXPECT_THAT(results(2, "shfl.sync.up.b32 %r1|%p0, %t, 1, 0, 3; selp.b32 %r0, 1, 0, %p0;"),
              ElementsAre(0, 1));
}

TEST(Warp, VotesMatchesAndReductions) {
  EXPECT_THAT(results(4, "setp.eq.u32 %p0, %t, 1; vote.sync.ballot.b32 %r0, !%p0, -1;"), Each(13));
  EXPECT_THAT(results(4, R"(setp.eq.u32 %p0, %t, 1;
      vote.sync.any.pred %p1, %p0, -1; vote.sync.all.pred %p2, %p0, -1;
      selp.b32 %r0, 2, 0, %p1; @%p2 mov.b32 %r0, 9;)"),
              Each(2));
  EXPECT_THAT(results(4, "and.b32 %r1, %t, 1; match.any.sync.b32 %r0, %r1, 15;"),
              ElementsAre(5, 10, 5, 10));
  EXPECT_THAT(results(32, "redux.sync.add.u32 %r0, %t, -1;"), Each(496));
  EXPECT_THAT(results(4, "sub.s32 %r1, %t, 1; redux.sync.min.s32 %r0, %r1, 15;"), Each(UINT32_MAX));
}

TEST(Warp, ShufflesBetweenTheSidesOfABranch) {
  EXPECT_THAT(results(2, R"(setp.eq.u32 %p0, %t, 0; @%p0 bra ZERO;
      shfl.sync.bfly.b32 %r0, 11, 1, 31, 3; bra END;
    ZERO: shfl.sync.bfly.b32 %r0, 10, 1, 31, 3;
    END:)"),
              ElementsAre(11, 10));
}

TEST(Warp, ReconvergesWhereverTheBlocksLie) {
  // The loop's exit and the place where the sides meet both come early in the text.
  EXPECT_THAT(results(32, R"(mov.u32 %r1, 0; bra LOOP;
    AFTER: activemask.b32 %r0; bra END;
    LOOP: setp.lt.u32 %p0, %r1, %t; @%p0 bra BODY; bra AFTER;
    BODY: add.u32 %r1, %r1, 1; bra LOOP;
    END:)"),
              Each(UINT32_MAX));
}

TEST(Warp, ALockHolderIsNotStarvedByItsOwnWarp) {
  EXPECT_THAT(results(64, R"(
    SPIN: atom.cas.b32 %r1, [cells], 0, 1; setp.ne.u32 %p0, %r1, 0; @%p0 bra SPIN;
      ld.u32 %r1, [cells+4]; add.u32 %r1, %r1, 1; st.u32 [cells+4], %r1;
      atom.exch.b32 %r1, [cells], 0;
      bar.sync 0; ld.u32 %r0, [cells+4];)"),
              Each(64));
}

TEST(Warp, TakesIndexedBranches) {
  EXPECT_THAT(results(3, R"(TABLE: .branchtargets A, B, A; brx.idx %t, TABLE;
    A: mov.u32 %r0, 5; bra END; B: mov.u32 %r0, 6; END:)"),
              ElementsAre(5, 6, 5));
}

TEST(Block, MeetsAtABarrierFromDifferentPlaces) {
  EXPECT_THAT(results(70, R"(.shared .u32 s; setp.eq.u32 %p0, %t, 69; @%p0 bra LAST;
      barrier.sync 8; bra END;
    LAST: st.shared.u32 [s], 42; barrier.sync 8;
    END: ld.shared.u32 %r0, [s];)"),
              Each(42));
}

TEST(Block, CountsVotesAndForgetsThreadsThatExit) {
  const std::vector<uint64_t> counts = results(96, R"(setp.ge.u32 %p0, %t, 50; @%p0 exit;
      setp.lt.u32 %p0, %t, 40; bar.red.popc.u32 %r0, 1, %p0;)");
  EXPECT_THAT(std::span(counts).first(50), Each(40));
}

TEST(Block, HandsOverWithArriveAndACount) {
  const std::vector<uint64_t> seen = results(96, R"(mov.u32 %r0, 0; mov.u32 %r1, %warpid;
      setp.eq.u32 %p0, %r1, 0; setp.eq.u32 %p1, %r1, 2;
      @%p0 bar.sync 1, 64; @%p0 ld.u32 %r0, [cells];
      @%p1 st.u32 [cells], 7; @%p1 bar.arrive 1, 64;
      bar.sync 0;)");
  EXPECT_EQ(seen[31], 7);
}

TEST(Grid, GivesEachThreadItsCoordinates) {
  const Outcome outcome = run_body(R"(
      mov.u32 %r1, %ctaid.z; mad.lo.u32 %r1, %r1, %nctaid.y, %ctaid.y;
      mad.lo.u32 %r1, %r1, %ntid.z, %tid.z; mad.lo.u32 %r1, %r1, %ntid.y, %tid.y;
      mov.u64 %q1, 1; shl.b64 %q1, %q1, %r1; atom.add.u64 %q2, [cells], %q1; add.u64 %q2, %q2, %q1;
      setp.ne.u64 %p0, %q2, 0xFFFFFFFFFFFF; @%p0 exit; mov.u64 %d, 1; mov.u32 %t, 0;)",
                                   {.grid = {1, 2, 3}, .block = {1, 4, 2}});
  EXPECT_THAT(outcome.results, ElementsAre(1));
}

constexpr std::string_view kTriangle = R"(
.func (.param .b32 sum) triangle(.param .b32 n) {
  .reg .b32 %x, %y; .reg .pred %zero;
  ld.param.u32 %x, [n]; mov.u32 %y, 0; setp.eq.u32 %zero, %x, 0; @%zero bra DONE;
  { .param .b32 a, r; sub.u32 %y, %x, 1; st.param.b32 [a], %y;
    call (r), triangle, (a); ld.param.b32 %y, [r]; }
DONE: add.u32 %x, %x, %y; st.param.b32 [sum], %x; ret;
}
.func (.param .b32 out) seven() { st.param.b32 [out], 7; }
)";

TEST(Calls, RecurseAndDivergeThroughPointers) {
  EXPECT_THAT(results(5, R"(setp.eq.u32 %p0, %t, 2; selp.b64 %q1, seven, triangle, %p0;
      { .param .b32 a, r; st.param.b32 [a], %t; P: .callprototype (.param .b32 _) _ (.param .b32 _);
        call (r), %q1, (a), P; ld.param.b32 %r0, [r]; })",
                      kTriangle),
              ElementsAre(0, 1, 7, 6, 10));
}

TEST(Calls, PrintLikeTheDriver) {
  const std::string_view pattern = "%-3d|%*.1f|%.2s|%llx|%%\n";
  std::string bytes;
  for (const char c : pattern)
    bytes += fmt::format("{}, ", +c);
  testing::internal::CaptureStdout();
  const std::vector<uint64_t> count = results(1, fmt::format(R"(.global .b8 f[] = {{{}0}};
      st.v2.u32 [cells], {{-1, 5}}; st.f64 [cells+8], 2.25; st.u64 [cells+16], f;
      st.u64 [cells+24], 0xABC00000000;
      .param .b64 a, b; .param .b32 r; st.param.b64 [a], f; st.param.b64 [b], cells;
      call (r), vprintf, (a, b); ld.param.b32 %r0, [r];)",
                                                             bytes));
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "-1 |  2.2|%-|abc00000000|%\n");
  EXPECT_THAT(count, ElementsAre(5));
}

TEST(Calls, OfDifferentFunctionsKeepTheirOwnPredicates) {
  // The two take turns, with a predicate of one where the other has a number.
  EXPECT_THAT(results(2, R"(setp.eq.u32 %p0, %t, 0; selp.b64 %q1, number, truth, %p0;
      { .param .b32 r; P: .callprototype (.param .b32 _) _ (); call (r), %q1, (), P;
        ld.param.b32 %r0, [r]; })",
                      R"(
      .func (.param .b32 r) number() {
        .reg .b32 %x; mov.b32 %x, 0; bra A; A: bra B; B: st.param.b32 [r], %x; }
      .func (.param .b32 r) truth() {
        .reg .pred %p; .reg .b32 %x;
        mov.pred %p, 1; bra A; A: bra B; B: selp.b32 %x, 5, 6, %p; st.param.b32 [r], %x; })"),
              ElementsAre(0, 5));
}

TEST(Registers, KeepTheirValuesRoundLoopsAndPastGuardedWrites) {
  // %r2 is last named above the code that it must outlive, and so is %r3.
  EXPECT_THAT(results(2, R"(mov.u32 %r0, 0; mov.u32 %r1, 0; mov.u32 %r2, 100; bra FIRST;
      LOOP: setp.eq.u32 %p1, %t, 1; @%p1 mov.u32 %r3, 7; add.u32 %r0, %r0, %r2;
      add.u32 %r0, %r0, %r3; bra NEXT;
      FIRST: mov.u32 %r3, 1; bra LOOP;
      NEXT: add.u32 %r4, %r1, 1; add.u32 %r5, %r4, 0; add.u32 %r6, %r5, %r4; sub.u32 %r1, %r6, %r5;
      setp.lt.u32 %p2, %r1, 3; @%p2 bra LOOP;)"),
              ElementsAre(303, 321));
}

TEST(Calls, MallocIsSlowEnoughForOtherWarpsToReadFirst) {
  EXPECT_THAT(results(64, R"(.shared .b32 flag; st.shared.b32 [flag], 0; bar.sync 0;
      ld.shared.b32 %r0, [flag]; setp.ne.u32 %p0, %t, 0; @%p0 bra END;
      .param .b64 a, r; st.param.b64 [a], 8; call (r), malloc, (a); st.shared.b32 [flag], 1; END:)"),
              Each(0));
}

TEST(Calls, TakeNumberedParameters) {
  EXPECT_THAT(results(1, R"(.param .b32 %P<2>; st.param.b32 [%P1], 4; call (%P0), triangle, (%P1);
      ld.param.b32 %r0, [%P0];)",
                      kTriangle),
              ElementsAre(10));
}

TEST(Calls, MallocStopsAtTheHeapsLimit) {
  EXPECT_THAT(results(3, R"(.param .b64 a, r; st.param.b64 [a], 400; call (r), malloc, (a);
      ld.param.b64 %q1, [r]; set.ne.u32.u64 %r0, %q1, 0; call free, (r);)"),
              ElementsAre(UINT32_MAX, UINT32_MAX, 0));
}

TEST(Faults, EachIsNamed) {
  const struct {
    std::string_view body;
    FaultKind kind;
    std::string_view words;
  } cases[] = {
      {"ld.u32 %r0, [cells+64];", FaultKind::kIllegalAddress, "module variable cells of 64 bytes"},
      {"ld.u32 %r0, [cells+2];", FaultKind::kMisalignedAddress, "misaligned"},
      {".shared .b32 a[2], b; st.u32 [b], 0; st.u32 [a+8], 0;", FaultKind::kIllegalAddress,
       "offset 8 of a, which has 8 bytes"},
      {"st.u32 [dynamic+12], 0; st.u32 [dynamic+16], 0;", FaultKind::kIllegalAddress,
       "offset 16 of dynamic shared memory"},
      {".local .b32 x; st.u32 [x+4], 0;", FaultKind::kIllegalAddress, "on the stack"},
      {"ld.param.u64 %d, [results+8];", FaultKind::kIllegalAddress, "kernel's parameters"},
      {".const .b32 c; mov.u64 %q1, c; st.u32 [%q1], 0;", FaultKind::kIllegalAddress, "read-only"},
      {".param .b32 a; st.param.b32 [a], -1; call triangle, (a);", FaultKind::kIllegalAddress,
       "stack overflow"},
      {".param .b64 a; st.param.b64 [a], 8; call (a), malloc, (a); call free, (a); call free, (a);",
       FaultKind::kIllegalAddress, "double free"},
      {"mov.u64 %q1, 0x500000; call %q1;", FaultKind::kInvalidCall, "host memory: call"},
      {"bar.sync %t;", FaultKind::kStuck, "1 at barrier 0, 1 at barrier 1"},
      {"setp.eq.u32 %p0, %t, 0; @%p0 bar.warp.sync 3; bar.sync 0;", FaultKind::kStuck,
       "1 at a warp operation"},
      {"bar.sync 16;", FaultKind::kIllegalInstruction, "there are 16 barriers"},
      {"bar.warp.sync 1;", FaultKind::kIllegalInstruction, "lacks its own thread"},
      {"alloca.u64 %q1, 2000;", FaultKind::kIllegalAddress, "stack overflow"},
      {"trap;", FaultKind::kTrap, "executed a trap"},
  };
  for (const auto& [body, kind, words] : cases) {
    const Outcome outcome = run_body(body, {.block = {2, 1, 1}, .dynamic_shared_bytes = 16},
                                     fmt::format("{} .extern .shared .b32 dynamic[];", kTriangle));
    EXPECT_EQ(outcome.fault, kind) << body;
    EXPECT_THAT(outcome.errors, HasSubstr(words)) << body;
  }
}

TEST(Faults, StopABlockThatSpins) {
  const Outcome outcome =
      run_body(R"(setp.eq.u32 %p0, %ctaid.x, 1; @%p0 trap; SPIN: bra SPIN;)", {.grid = {2, 1, 1}});
  EXPECT_EQ(outcome.fault, FaultKind::kTrap);
}

}  // namespace
}  // namespace tenure::sim::ptx
