// Instructions that the test programs seldom reach, assembled by LLVM and run on one wave.

#include "sim/gfx9/wave.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <cstdio>
#include <random>

#include "sim/core/memory_view.h"
#include "sim/gfx9/decoder.h"

namespace tenure::sim::gfx9 {
namespace {

using testing::HasSubstr;

std::vector<std::byte> assemble(std::string_view source) {
  const std::string command = fmt::format(
      "echo '{}\ns_endpgm' | " LLVM_MC " -arch=amdgcn -mcpu=gfx90a -show-encoding", source);
  // NOLINTNEXTLINE(bugprone-command-processor)
  FILE* const pipe = popen(command.c_str(), "r");
  std::vector<std::byte> bytes;
  for (char line[512]; std::fgets(line, sizeof line, pipe) != nullptr;)
    for (char* at = std::strstr(line, "encoding: ["); at && (at = std::strstr(at, "0x"));)
      bytes.push_back(static_cast<std::byte>(std::strtoul(at, &at, 16)));
  EXPECT_EQ(pclose(pipe), 0) << source;
  return bytes;
}

/// All lanes start active, with their number in v0.
class WaveTest : public testing::Test {
 protected:
  WaveTest() {
    wave.vectors = v.data();
    wave.memory = &group;
    wave.mode = 0xf0;
    wave.set_scalar(kExec, ~uint64_t{0});
    for (int lane = 0; lane < kLanes; ++lane)
      v[0][lane] = lane;
  }

  void run(Bytes bytes) {
    const Code code(bytes, 0x1000, Processor::kGfx90a);
    wave.code = &code;
    wave.next = code.at(0x1000);
    wave.state = Wave::State::kRunning;
    wave.run(100);
  }
  void run(std::string_view source) {
    run(assemble(source));
    EXPECT_EQ(wave.state, Wave::State::kEnded) << wave.fault.mistake.headline();
  }
  std::string fault_of(std::string_view source) {
    run(assemble(source));
    return wave.state == Wave::State::kFaulted ? wave.fault.mistake.headline() : "no fault";
  }

  /// Puts the address of fresh device memory in s[0:1].
  AllocationPtr allocate(uint64_t bytes) {
    AllocationPtr allocation = memory.allocate({.bytes = bytes});
    wave.set_scalar(0, allocation->base);
    return allocation;
  }

  Audit audit;
  Memory memory{audit, kHostAddressEnd, 1 << 20};
  MemoryView view{memory, 0};
  std::vector<std::byte> lds{1024};
  GroupMemory group{&view, lds};
  std::vector<Lanes> v{kVectorRegisters};
  Wave wave;
};

TEST_F(WaveTest, InactiveLanesKeepTheirRegistersAndCompareAsFalse) {
  run("s_mov_b64 exec, 5\n v_add_u32 v1, 7, v0\n v_cmp_le_u32 vcc, 0, v0");
  EXPECT_THAT(std::span(v[1]).first(4), testing::ElementsAre(7, 0, 9, 0));
  EXPECT_EQ(wave.vcc(), 5);
  run("s_mov_b64 exec, 0\n v_cmp_le_u32 vcc, 0, v0");
  EXPECT_EQ(wave.vcc(), 0);
}

TEST_F(WaveTest, CmpxNarrowsExec) {
  run("v_cmpx_gt_u32 vcc, 3, v0");
  EXPECT_EQ(wave.exec(), 7);
}

TEST_F(WaveTest, SdwaSelectsAndPreserves) {
  run("v_mov_b32 v1, 0x1280ff01\n v_mov_b32 v2, 0xaabbccdd\n"
      "v_add_u32_sdwa v2, sext(v1), v1 dst_sel:BYTE_1 dst_unused:UNUSED_PRESERVE src0_sel:BYTE_2 "
      "src1_sel:BYTE_3\n"
      "v_mov_b32_sdwa v3, v1 dst_sel:BYTE_1 dst_unused:UNUSED_SEXT src0_sel:BYTE_2");
  EXPECT_EQ(v[2][9], 0xaabb92dd);
  EXPECT_EQ(v[3][9], 0xffff8000);
}

TEST_F(WaveTest, FloatModifiersApplyInOrder) {
  run("v_mov_b32 v1, -2.0\n v_add_f32_e64 v2, -|v1|, 0.5 mul:4\n v_mul_f32_e64 v3, v1, v1 clamp");
  EXPECT_EQ(std::bit_cast<float>(v[2][0]), -6);
  EXPECT_EQ(std::bit_cast<float>(v[3][0]), 1);
}

TEST_F(WaveTest, TheModeDecidesAboutDenormals) {
  run("v_mul_f32 v1, 1.0, v0\n s_setreg_imm32_b32 hwreg(HW_REG_MODE, 4, 2), 0\n"
      "v_mul_f32 v2, 1.0, v0");
  EXPECT_EQ(v[1][5], 5);
  EXPECT_EQ(v[2][5], 0);
}

TEST_F(WaveTest, HalvesArePackedMixedAndSelected) {
  run("v_mov_b32 v1, 0x42004000\n"  // 3 and 2.
      "v_pk_mul_f16 v2, v1, v1 op_sel:[1,0] op_sel_hi:[1,1] neg_hi:[1,0]\n"
      "v_fma_mix_f32 v3, v1, v1, 1.0 op_sel:[1,0,0] op_sel_hi:[1,1,0]\n"
      "v_fma_f16 v1, v1, v1, v1 op_sel:[0,0,1,1]");
  EXPECT_EQ(v[2][0], 0xc8804600);  // -9 and 6.
  EXPECT_EQ(std::bit_cast<float>(v[3][0]), 7);
  EXPECT_EQ(v[1][0], 0x47004000);  // 7 and 2.
}

TEST_F(WaveTest, DppSumsAWave) {
  std::string source;
  for (const char* control : {"row_shr:1", "row_shr:2", "row_shr:4", "row_shr:8",
                              "row_bcast:15 row_mask:0xa", "row_bcast:31 row_mask:0xc"})
    source += fmt::format("v_add_u32_dpp v0, v0, v0 {}\n", control);
  run(source);
  for (int lane = 0; lane < kLanes; ++lane)
    EXPECT_EQ(v[0][lane], lane * (lane + 1) / 2);
}

TEST_F(WaveTest, LanesArePermuted) {
  run("v_lshlrev_b32 v1, 2, v0\n ds_bpermute_b32 v2, v1, v0 offset:4\n"
      "ds_permute_b32 v3, v1, v0 offset:4\n ds_swizzle_b32 v4, v0 offset:swizzle(SWAP,16)");
  EXPECT_EQ(v[2][63], 0);
  EXPECT_EQ(v[3][0], 63);
  EXPECT_EQ(v[4][35], 51);
}

TEST_F(WaveTest, RegistersCanBeIndexed) {
  run("v_mov_b32 v7, 42\n s_set_gpr_idx_on 3, gpr_idx(SRC0)\n v_mov_b32 v1, v4\n"
      "s_set_gpr_idx_off\n v_mov_b32 v2, v4");
  EXPECT_EQ(v[1][0], 42);
  EXPECT_EQ(v[2][0], 0);
}

TEST_F(WaveTest, BufferFlatAndScratchInstructionsSeeOneStack) {
  std::vector<Lanes> stack(8);
  wave.scratch = {0x10000, 32, stack.data()};
  run("s_mov_b32 s0, 0x10000\n s_mov_b32 s1, 0x80000000\n s_mov_b64 flat_scratch, 0x10000\n"
      "s_movk_i32 s32, 0x200\n buffer_store_dword v0, off, s[0:3], s32 offset:4\n"
      "s_mov_b64 s[4:5], src_private_base\n v_mov_b32 v2, 12\n v_mov_b32 v3, s5\n"
      "flat_load_dword v4, v[2:3]\n scratch_load_dword v5, v2, off");
  EXPECT_EQ(v[4], v[0]);
  EXPECT_EQ(v[5], v[0]);
  EXPECT_THAT(fault_of("flat_load_dword v4, v[2:3] offset:20"), HasSubstr("on the stack"));
}

TEST_F(WaveTest, AnOverrunNamesItsLane) {
  allocate(63 * 4);
  EXPECT_THAT(fault_of("v_lshlrev_b32 v1, 2, v0\n global_store_dword v1, v0, s[0:1]"),
              HasSubstr("out of bounds: write of 4 bytes"));
  EXPECT_EQ(wave.fault.lane, 63);
  EXPECT_THAT(fault_of("ds_read_b32 v2, v1 offset:1000"), HasSubstr("in shared memory"));
  EXPECT_EQ(wave.fault.lane, 6);
}

TEST_F(WaveTest, AScalarLoadMayBeWidenedButNotOverrun) {
  allocate(9);
  run("s_load_dwordx4 s[4:7], s[0:1], 0\n s_load_dword s4, s[0:1], 8");
  EXPECT_THAT(fault_of("s_load_dwordx2 s[4:5], s[0:1], 8"), HasSubstr("out of bounds"));
  EXPECT_THAT(fault_of("s_load_dword s4, s[0:1], 12"), HasSubstr("out of bounds"));
}

TEST_F(WaveTest, WhatIsNotImplementedIsNamed) {
  EXPECT_THAT(fault_of("v_mfma_f32_4x4x1f32 a[0:3], v0, v1, a[0:3]"), HasSubstr("VOP3P opcode 66"));
  EXPECT_THAT(fault_of("s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 2), 1"), HasSubstr("rounding"));
  EXPECT_THAT(fault_of("s_setpc_b64 s[0:1]"), HasSubstr("no function of this image"));
}

TEST_F(WaveTest, AnInstructionThatIsCutShortIsUnknown) {
  const std::vector<std::byte> bytes = assemble("v_mov_b32 v1, 0x12345678");
  for (size_t size = 0; size <= 8; ++size)
    EXPECT_EQ(is_implemented(decode(Bytes(bytes).first(size), Processor::kGfx90a)), size == 8);
}

/// Under the sanitizers, this also shows that no operand reaches outside the wave.
TEST_F(WaveTest, ArbitraryWordsEndOrFault) {
  std::mt19937_64 random(1);  // NOLINT(bugprone-random-generator-seed)
  int executed = 0;
  for (int i = 0; i < 100'000; ++i) {
    const uint64_t words = random();
    wave.set_scalar(kExec, random());
    const Bytes bytes = std::as_bytes(std::span(&words, 1));
    const Instruction instruction = decode(bytes, Processor::kGfx90a);
    run(bytes);
    executed += is_implemented(instruction);
    if (!is_implemented(instruction)) {
      ASSERT_EQ(wave.state, Wave::State::kFaulted);
    }
  }
  EXPECT_GT(executed, 50'000);
}

}  // namespace
}  // namespace tenure::sim::gfx9
