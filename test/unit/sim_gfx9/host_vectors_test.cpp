// Each vector opcode gives the same on the host's vectors as it does lane by lane.

#include "sim/lanes/host_vectors.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <random>

#include "sim/gfx9/decoder.h"
#include "sim/gfx9/wave.h"

namespace tenure::sim::gfx9 {
namespace {

constexpr unsigned kResult = 8;

struct Outcome {
  std::array<uint32_t, 2 * kLanes> words;
  uint64_t mask;
  uint64_t exec;

  bool operator==(const Outcome&) const = default;
};

/// Floats of every size, the high words of doubles likewise, and the edges of integers.
uint32_t awkward_word(std::mt19937_64& random) {
  constexpr uint32_t kEdges[] = {0,          1,          31,         32,         64,
                                 0xffffffff, 0x80000000, 0x7fffffff, 0x7f800000, 0x7ff00000,
                                 0x00800000, 0x00100000, 0x4f000000, 0xcf000000, 0x41e00000};
  const uint64_t bits = random();
  switch (bits >> 62) {
    case 0: return kEdges[(bits >> 32) % std::size(kEdges)];
    case 1: return (bits & 0x83ffffff) + 0x3e000000;
    case 2: return static_cast<int16_t>(bits) >> 5;
    default: return bits;
  }
}

/// Which NaN an operation passes on is the host compiler's choice.
void forget_nans(Type type, Outcome& outcome) {
  for (int lane = 0; lane < kLanes; ++lane) {
    uint32_t& low = outcome.words[lane];
    uint32_t& high = outcome.words[kLanes + lane];
    if (type == Type::kF64 && std::isnan(std::bit_cast<double>(uint64_t{high} << 32 | low)))
      low = high = UINT32_MAX;
    for (uint32_t* word : {&low, &high})
      if (type == Type::kF32 && std::isnan(std::bit_cast<float>(*word)))
        *word = UINT32_MAX;
  }
}

Outcome execute(uint64_t encoding, const std::vector<Lanes>& inputs, uint64_t seed) {
  static std::vector<Lanes> v(kVectorRegisters);
  std::ranges::copy(inputs, v.begin());
  const Code code(std::as_bytes(std::span(&encoding, 1)), 0, Processor::kGfx942);
  GroupMemory memory;
  Wave wave{.mode = seed % 8 == 0 ? 0xc0U : 0xf0U,
            .vectors = v.data(),
            .code = &code,
            .next = code.at(0),
            .memory = &memory};
  wave.set_scalar(kExec, seed % 2 == 0 ? seed : ~uint64_t{0});
  for (const unsigned scalar : {0U, kVcc})
    wave.set_scalar(scalar, seed * 0x9e3779b97f4a7c15);
  wave.run(1);

  Outcome outcome{.mask = wave.scalar<uint64_t>(code.at(0)->mask_destination.index),
                  .exec = wave.exec()};
  std::memcpy(outcome.words.data(), &v[kResult], sizeof outcome.words);
  forget_nans(code.at(0)->opcode->semantics.result, outcome);
  return outcome;
}

TEST(HostVectors, AgreeWithTheLaneByLaneForm) {
  std::mt19937_64 random(1);  // NOLINT(bugprone-random-generator-seed)
  std::vector<Lanes> inputs(kResult + 2);
  int compared = 0;
  for (uint64_t round = 0; round < 48; ++round) {
    for (Lanes& row : inputs)
      std::ranges::generate(row, [&] { return awkward_word(random); });
    // VOP3 encodes all but a few opcodes, and its last numbers are VOP3P.
    for (uint64_t number = 0; number < 1024; ++number) {
      const uint64_t first = round % 4 == 1 ? 0 : round % 4 == 2 ? 256 + kResult - 1 : 256;
      const uint64_t signs = round % 3 == 0 ? random() & (uint64_t{7} << 61 | 7 << 8) : 0;
      const uint64_t encoding = uint64_t{260} << 50 | uint64_t{258} << 41 | first << 32 |
                                0xd0000000 | number << 16 | kResult | signs;
      const Instruction instruction =
          decode(std::as_bytes(std::span(&encoding, 1)), Processor::kGfx942);
      const Forms<LaneFunction>& forms = instruction.opcode->semantics.compute;
      if (forms.front() == forms.back())
        continue;
      const uint64_t seed = random();
      host_vectors() = HostVectors::kNone;
      const Outcome expected = execute(encoding, inputs, seed);
      for (const HostVectors vectors : {HostVectors::kAvx2, HostVectors::kAvx512}) {
        host_vectors() = std::min(vectors, widest_host_vectors());
        EXPECT_TRUE(execute(encoding, inputs, seed) == expected)
            << instruction.opcode->name << " in round " << round << ", form "
            << static_cast<int>(vectors);
      }
      ++compared;
    }
  }
  EXPECT_GT(compared, 48 * 250);
}

}  // namespace
}  // namespace tenure::sim::gfx9
