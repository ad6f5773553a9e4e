// Runs PTX instructions on seeded operands, so that two CUDA drivers can be compared bit for bit:
//
//   instruction_sweep SEED > results           with one
//   instruction_sweep SEED results             with the other
//
// The second prints each instruction that differs. Approximate instructions and the bits of a NaN
// are the hardware's to choose, so only other differences fail it.

#include <fmt/core.h>

#include <array>
#include <bit>
#include <cmath>
#include <fstream>
#include <random>
#include <string>
#include <vector>

#include "cuda_device.h"

namespace {

constexpr unsigned kThreads = 256;
constexpr unsigned kSamples = 8 * kThreads;

/// A letter for the result and for each operand: h, r and l are integers of 16, 32 and 64 bits, and
/// e, f and d floats of those sizes. n is a small count, and o an odd number below 2^31.
struct Instruction {
  std::string opcode;
  std::string operands;
};

std::vector<Instruction> instructions() {
  std::vector<Instruction> all;
  const auto add = [&](std::initializer_list<const char*> names, const std::string& type,
                       const std::string& operands) {
    for (const char* name : names)
      all.push_back({name + ("." + type), operands});
  };
  for (const auto& [bits, x] : {std::pair{"16", 'h'}, {"32", 'r'}, {"64", 'l'}}) {
    const std::string b = std::string("b") + bits;
    add({"and", "or", "xor"}, b, {x, x, x});
    add({"not", "cnot"}, b, {x, x});
    add({"shl"}, b, {x, x, 'n'});
    add({"abs", "neg"}, std::string("s") + bits, {x, x});
    for (const std::string& type : {std::string("s") + bits, std::string("u") + bits}) {
      add({"add", "sub", "mul.lo", "mul.hi", "min", "max"}, type, {x, x, x});
      add({"mad.lo", "mad.hi"}, type, {x, x, x, x});
      add({"shr"}, type, {x, x, 'n'});
      add({"set.lt.u32", "set.ge.u32"}, type, {'r', x, x});
      add({"cvt.rn.f32", "cvt.rz.f32"}, type, {'f', x});
      add({"cvt.rn.f64"}, type, {'d', x});
    }
  }
  for (const char* type : {"s32", "u32"}) {
    add({"div", "rem"}, type, "rro");
    add({"mul24.lo", "mul24.hi"}, type, "rrr");
    add({"mul.wide"}, type, "lrr");
    add({"sad"}, type, "rrrr");
    add({"bfe"}, type, "rrnn");
    add({"bfind", "bfind.shiftamt"}, type, "rr");
    add({"cvt.sat.s16", "cvt.sat.u16"}, type, "hr");
  }
  add({"popc", "clz", "brev"}, "b32", "rr");
  add({"popc", "clz"}, "b64", "rl");
  add({"prmt", "shf.l.wrap", "shf.r.wrap", "shf.l.clamp", "shf.r.clamp"}, "b32", "rrrr");
  add({"add.sat", "sub.sat"}, "s32", "rrr");

  for (const auto& [type, x] : {std::pair{"f32", 'f'}, {"f64", 'd'}}) {
    for (const char* mode : {"rn.", "rz.", "rm.", "rp."}) {
      add({"add", "sub", "mul", "div"}, mode + std::string(type), {x, x, x});
      add({"sqrt", "rcp"}, mode + std::string(type), {x, x});
      add({"fma"}, mode + std::string(type), {x, x, x, x});
    }
    add({"min", "max", "copysign"}, type, {x, x, x});
    add({"abs", "neg"}, type, {x, x});
    add({"set.lt.u32", "set.neu.u32", "set.nan.u32"}, type, {'r', x, x});
    add({"cvt.rni", "cvt.rzi", "cvt.rmi", "cvt.rpi"}, fmt::format("{0}.{0}", type), {x, x});
    add({"cvt.rni.s32", "cvt.rzi.s32", "cvt.rzi.u32"}, type, {'r', x});
    add({"cvt.rzi.s64", "cvt.rzi.u64"}, type, {'l', x});
    add({"cvt.rn.f16", "cvt.rz.f16"}, type, {'e', x});
  }
  add({"add.rn.ftz", "mul.rn.ftz", "add.rn.sat", "min.ftz", "div.approx", "div.full"}, "f32",
      "fff");
  add({"sin.approx", "cos.approx", "ex2.approx", "lg2.approx", "rsqrt.approx", "sqrt.approx",
       "rcp.approx"},
      "f32", "ff");
  add({"cvt.rn.f32", "cvt.rz.f32", "cvt.rm.f32"}, "f64", "fd");
  add({"cvt.f64"}, "f32", "df");
  add({"cvt.f32"}, "f16", "fe");
  add({"add.rn", "sub.rn", "mul.rn"}, "f16", "eee");
  add({"fma.rn"}, "f16", "eeee");
  return all;
}

int bits_of(char kind) {
  return kind == 'h' || kind == 'e' ? 16 : kind == 'l' || kind == 'd' ? 64 : 32;
}

bool is_nan(char kind, uint64_t bits) {
  if (kind == 'e')
    return (bits & 0x7fff) > 0x7c00;
  return kind == 'f' ? std::isnan(std::bit_cast<float>(static_cast<uint32_t>(bits)))
                     : kind == 'd' && std::isnan(std::bit_cast<double>(bits));
}

/// Random bits, numbers near each other, and patterns that give zeros, limits and infinities.
uint64_t draw(char kind, std::mt19937_64& random) {
  const int bits = bits_of(kind);
  const uint64_t value = random();
  const uint64_t style = random() % 4;
  if (kind == 'n')
    return value % 70;
  if (kind == 'o')
    return value >> (33 + random() % 30) | 1;
  const double modest = static_cast<double>(static_cast<int64_t>(value % 4001) - 2000) / 8;
  if (style == 0 && kind == 'f')
    return std::bit_cast<uint32_t>(static_cast<float>(modest));
  if (style == 0 && kind == 'd')
    return std::bit_cast<uint64_t>(modest);
  const uint64_t all_ones = ~uint64_t{0} >> (64 - bits);
  if (style != 1)
    return value & all_ones;
  const uint64_t run = all_ones >> (random() % 2) << (random() % bits) & all_ones >> (random() % 2);
  return value % 2 == 0 ? run : ~run & all_ones;
}

/// Each thread has four 64-bit cells: the result, and the operands.
std::string kernel_for(const Instruction& instruction) {
  std::string registers;
  std::string loads;
  std::string operands = "%x0";
  for (size_t i = 0; i < instruction.operands.size(); ++i) {
    const int bits = bits_of(instruction.operands[i]);
    registers += fmt::format(".reg .b{} %x{};\n", bits, i);
    if (i != 0) {
      loads += fmt::format("ld.global.b{} %x{}, [%cells+{}];\n", bits, i, 8 * i);
      operands += fmt::format(", %x{}", i);
    }
  }
  return fmt::format(R"(.version 7.0
.target sm_70
.address_size 64
.visible .entry k(.param .u64 all) {{
.reg .b64 %cells; .reg .b32 %block, %thread;
{}ld.param.u64 %cells, [all];
mov.u32 %block, %ctaid.x; mov.u32 %thread, %tid.x;
mad.lo.u32 %thread, %block, {}, %thread;
mad.wide.u32 %cells, %thread, 32, %cells;
{}{} {};
st.global.b{} [%cells], %x0;
ret;
}})",
                     registers, kThreads, loads, instruction.opcode, operands,
                     bits_of(instruction.operands[0]));
}

using Sample = std::array<uint64_t, 4>;
using Samples = std::array<Sample, kSamples>;

void run(const Instruction& instruction, Samples& samples, CUdeviceptr cells) {
  CUmodule module = nullptr;
  CUfunction kernel = nullptr;
  void* parameters[] = {&cells};
  require_success(cuModuleLoadData(&module, kernel_for(instruction).c_str()),
                  instruction.opcode.c_str());
  CU(cuModuleGetFunction(&kernel, module, "k"));
  CU(cuMemcpyHtoD_v2(cells, &samples, sizeof samples));
  CU(cuLaunchKernel(kernel, kSamples / kThreads, 1, 1, kThreads, 1, 1, 0, nullptr, parameters,
                    nullptr));
  CU(cuMemcpyDtoH_v2(&samples, cells, sizeof samples));
  CU(cuModuleUnload(module));
}

/// Prints how they differ. False if they must not.
bool compare(const Instruction& instruction, const Samples& ours, const Samples& theirs) {
  const char kind = instruction.operands[0];
  std::vector<size_t> in_nan;
  std::vector<size_t> in_value;
  for (size_t i = 0; i < kSamples; ++i)
    if (ours[i] != theirs[i])
      (is_nan(kind, ours[i][0]) && is_nan(kind, theirs[i][0]) ? in_nan : in_value).push_back(i);
  if (in_nan.empty() && in_value.empty())
    return true;

  const bool is_approximate = instruction.opcode.find("approx") != std::string::npos ||
                              instruction.opcode.starts_with("div.full");
  const size_t first = in_value.empty() ? in_nan.front() : in_value.front();
  const auto& [result, a, b, c] = ours[first];
  fmt::print(
      "{}: {} values and {} NaNs differ: {:#x}, {:#x}, {:#x} gives {:#x} here and {:#x} there\n",
      instruction.opcode, in_value.size(), in_nan.size(), a, b, c, result, theirs[first][0]);
  return in_value.empty() || is_approximate;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2 && argc != 3) {
    fmt::print(stderr, "usage: instruction_sweep SEED [RESULTS]\n");
    return 2;
  }
  open_cuda_device();
  CUdeviceptr cells = 0;
  CU(cuMemAlloc_v2(&cells, sizeof(Samples)));
  std::mt19937_64 random(std::strtoull(argv[1], nullptr, 10));
  std::ifstream results(argc == 3 ? argv[2] : "/dev/null", std::ios::binary);

  const std::vector<Instruction> all = instructions();
  size_t wrong = 0;
  for (const Instruction& instruction : all) {
    Samples ours{};
    for (Sample& sample : ours)
      for (size_t i = 1; i < instruction.operands.size(); ++i)
        sample[i] = draw(instruction.operands[i], random);
    run(instruction, ours, cells);
    if (argc == 2) {
      std::fwrite(&ours, sizeof ours, 1, stdout);
    } else {
      Samples theirs{};
      results.read(reinterpret_cast<char*>(&theirs), sizeof theirs);
      wrong += !compare(instruction, ours, theirs);
    }
  }
  if (argc == 3)
    fmt::print("{} of {} instructions differ where they must not, in {} samples each\n", wrong,
               all.size(), kSamples);
  return wrong == 0 ? 0 : 1;
}
