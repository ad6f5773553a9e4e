// Branches, calls, barriers, traps, clocks and hardware registers.

#include <fmt/core.h>

#include <chrono>

#include "sim/core/atomics.h"
#include "sim/core/memory.h"
#include "sim/gfx9/bits.h"
#include "sim/gfx9/decoder.h"
#include "sim/gfx9/launch.h"
#include "sim/gfx9/wave.h"

namespace tenure::sim::gfx9 {
namespace {

u64 next_address(const Wave& wave) { return wave.code->address_of(*wave.next); }

void jump(Wave& wave, u64 address) {
  if (const Instruction* target = wave.code->at(address)) [[likely]] {
    wave.next = target;
    return;
  }
  wave.stop({Fault::Kind::kMemory, wrong_call(address), wave.first_lane(), address});
}

void branch(Wave& wave, const Instruction& instruction) {
  jump(wave, next_address(wave) + i64{instruction.immediate} * 4);
}

template <class F>
constexpr Semantics branch_if(F) {
  return {[](Wave& wave, const Instruction& instruction) {
    if (F{}(wave))
      branch(wave, instruction);
  }};
}

void get_pc(Wave& wave, const Instruction& instruction) {
  wave.set_scalar(instruction.destination.index, next_address(wave));
}

/// An observer asks which calls led to an instruction.
void note_call(Wave& wave, const Instruction& instruction) {
  if (wave.memory->observer != nullptr)
    wave.calls.push_back(&instruction);
}

void set_pc(Wave& wave, const Instruction& instruction) {
  jump(wave, wave.read<u64>(instruction.sources[0]));
  if (!wave.calls.empty() && wave.next == wave.calls.back() + 1)
    wave.calls.pop_back();
}

void swap_pc(Wave& wave, const Instruction& instruction) {
  const u64 target = wave.read<u64>(instruction.sources[0]);
  get_pc(wave, instruction);
  jump(wave, target);
  note_call(wave, instruction);
}

void call(Wave& wave, const Instruction& instruction) {
  get_pc(wave, instruction);
  branch(wave, instruction);
  note_call(wave, instruction);
}

template <Wave::State kState>
void enter(Wave& wave, const Instruction&) {
  wave.state = kState;
}

/// For hints, and for waits: every access is complete when its instruction is.
void do_nothing(Wave&, const Instruction&) {}

/// Cache control is what compilers make of fences.
void fence(Wave&, const Instruction&) { full_fence(); }
void invalidate_vector_cache(Wave& wave, const Instruction&) {
  full_fence();
  if (wave.memory->observer != nullptr && wave.exec() != 0)
    wave.memory->observer->fence(wave.step(wave.exec()), {MemoryOrder::kAcquire});
}

void trap(Wave& wave, const Instruction& instruction) {
  constexpr int kDebugTrap = 3;  // Ignored without a debugger.
  if (instruction.immediate != kDebugTrap)
    wave.stop(
        {Fault::Kind::kException,
         {std::nullopt, "the kernel trapped", "",
          "look for a failed assertion, abort or __builtin_trap; LLVM's omp_init_lock traps too"},
         wave.first_lane()});
}

template <intmax_t kTicksPerSecond>
void read_clock(Wave& wave, const Instruction& instruction) {
  using Ticks = std::chrono::duration<i64, std::ratio<1, kTicksPerSecond>>;
  const auto now = std::chrono::steady_clock::now().time_since_epoch();
  wave.set_scalar(instruction.destination.index, std::chrono::duration_cast<Ticks>(now).count());
  wave.memory->saw_activity = true;
}

/// The bits of a hardware register that s_getreg and s_setreg name.
struct RegisterField {
  static constexpr u32 kMode = 1;
  static constexpr u32 kHardwareId = 4;
  static constexpr u32 kMemoryBases = 15;
  static constexpr u32 kChipletId = 20;

  explicit RegisterField(u32 bits)
      : id(field(bits, 0, 6)),
        first(field(bits, 6, 5)),
        mask(((u64{2} << field(bits, 11, 5)) - 1) << first) {}

  u32 id;
  u32 first;
  u32 mask;
};

void get_register(Wave& wave, const Instruction& instruction) {
  const RegisterField bits(instruction.immediate);
  u32 value = 0;
  if (bits.id == RegisterField::kMode)
    value = wave.mode;
  else if (bits.id == RegisterField::kMemoryBases)
    value = kSharedAperture | kPrivateAperture >> 16;
  else if (bits.id != RegisterField::kHardwareId && bits.id != RegisterField::kChipletId)
    return wave.fail(fmt::format("the software GPU lacks hardware register {}", bits.id));
  wave.set_scalar(instruction.destination.index, (value & bits.mask) >> bits.first);
}

void set_register(Wave& wave, const Instruction& instruction) {
  const RegisterField bits(instruction.immediate);
  if (bits.id != RegisterField::kMode)
    return wave.fail(fmt::format("the software GPU cannot set hardware register {}", bits.id));
  const u32 value = wave.read<u32>(instruction.sources[0]) << bits.first;
  wave.mode = (wave.mode & ~bits.mask) | (value & bits.mask);
  if (field(wave.mode, 0, 4) != 0)
    wave.fail("the software GPU lacks rounding modes other than to nearest");
}

// M0 holds the register index in its low byte, and in bits 12-15 the operands that it applies to.
void set_index(Wave& wave, const Instruction& instruction) {
  wave.scalars[kM0] =
      (wave.scalars[kM0] & ~0xffU) | (wave.read<u32>(instruction.sources[0]) & 0xff);
}
void set_index_mode(Wave& wave, const Instruction& instruction) {
  wave.scalars[kM0] = (wave.scalars[kM0] & ~0xf000U) | field(instruction.immediate, 0, 4) << 12;
}
void start_indexing(Wave& wave, const Instruction& instruction) {
  set_index(wave, instruction);
  set_index_mode(wave, instruction);
  wave.indexes_registers = true;
}
void stop_indexing(Wave& wave, const Instruction&) { wave.indexes_registers = false; }

constexpr Semantics taking(Type type, Handler handler) { return {handler, {}, false, {type}}; }

constexpr Opcode kSopp[] = {
    {0, "s_nop", {do_nothing}},
    {1, "s_endpgm", {enter<Wave::State::kEnded>}},
    {2, "s_branch", {branch}},
    {3, "s_wakeup", {do_nothing}},
    {4, "s_cbranch_scc0", branch_if([](const Wave& wave) { return !wave.scc; })},
    {5, "s_cbranch_scc1", branch_if([](const Wave& wave) { return wave.scc; })},
    {6, "s_cbranch_vccz", branch_if([](const Wave& wave) { return wave.vcc() == 0; })},
    {7, "s_cbranch_vccnz", branch_if([](const Wave& wave) { return wave.vcc() != 0; })},
    {8, "s_cbranch_execz", branch_if([](const Wave& wave) { return wave.exec() == 0; })},
    {9, "s_cbranch_execnz", branch_if([](const Wave& wave) { return wave.exec() != 0; })},
    {10, "s_barrier", {enter<Wave::State::kAtBarrier>}},
    {12, "s_waitcnt", {do_nothing}},
    {14, "s_sleep", {enter<Wave::State::kAsleep>}},
    {15, "s_setprio", {do_nothing}},
    {18, "s_trap", {trap}},
    {19, "s_icache_inv", {do_nothing}},
    {28, "s_set_gpr_idx_off", {stop_indexing}},
    {29, "s_set_gpr_idx_mode", {set_index_mode}},
};

constexpr Opcode kControlSop1[] = {
    {28, "s_getpc_b64", {get_pc}},
    {29, "s_setpc_b64", taking(Type::kU64, set_pc)},
    {30, "s_swappc_b64", taking(Type::kU64, swap_pc)},
    {50, "s_set_gpr_idx_idx", taking(Type::kU32, set_index)},
};

constexpr Opcode kControlSopk[] = {
    {17, "s_getreg_b32", {get_register}},
    {18, "s_setreg_b32", {set_register}},
    {20, "s_setreg_imm32_b32", {set_register}, kLiteralLast},
    {21, "s_call_b64", {call}},
};

constexpr Opcode kSmem[] = {
    {32, "s_dcache_inv", {fence}},
    {33, "s_dcache_wb", {fence}},
    {34, "s_dcache_inv_vol", {fence}},
    {35, "s_dcache_wb_vol", {fence}},
    {36, "s_memtime", {read_clock<kShaderClockHertz>}},
    {37, "s_memrealtime", {read_clock<kRealTimeClockHertz>}},
};

constexpr Opcode kBuffer[] = {
    {40, "buffer_wbl2", {fence}, kFromGfx90a},
    {41, "buffer_invl2", {invalidate_vector_cache}, kFromGfx90a | kBeforeGfx942},
    {41, "buffer_inv", {invalidate_vector_cache}, kFromGfx942},
    {62, "buffer_wbinvl1", {invalidate_vector_cache}, kBeforeGfx942},
    {63, "buffer_wbinvl1_vol", {invalidate_vector_cache}, kBeforeGfx942},
};

}  // namespace

void add_program_control(OpcodeTable& table) {
  table.add(Family::kSopp, kSopp);
  table.add(Family::kSop1, kControlSop1);
  table.add(Family::kSopk, kControlSopk);
  table.add(Family::kSmem, kSmem);
  table.add(Family::kBuffer, kBuffer);
  table.add(Family::kSopc, {17, "s_set_gpr_idx_on", taking(Type::kU32, start_indexing)});
  table.add(Family::kVop1, {0, "v_nop", {do_nothing}});
  table.add(Family::kDs, {20, "ds_nop", {do_nothing}});
}

}  // namespace tenure::sim::gfx9
