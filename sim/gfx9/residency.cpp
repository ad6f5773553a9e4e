#include "sim/gfx9/residency.h"

#include "sim/gfx9/bits.h"

namespace tenure::sim::gfx9 {
namespace {

/// Each quarter of a compute unit has its own registers, and its own slots for waves.
constexpr u32 kSimds = 4;

}  // namespace

uint32_t waves_per_compute_unit(Processor processor) {
  return kSimds * (processor >= Processor::kGfx90a ? 8 : 10);
}

Residency resident_groups(Processor processor, const KernelDescriptor& kernel, uint32_t threads,
                          uint32_t lds_bytes) {
  // The descriptor counts vector registers in blocks, of which a SIMD has 64 on every processor.
  constexpr u32 kVectorBlocks = 64;
  constexpr u32 kScalarsPerSimd = 800;
  // Only a group of several waves needs one.
  constexpr u32 kBarriers = 16;
  constexpr u32 kLdsGranule = 512;

  const u32 vector_blocks = field(kernel.resources1, 0, 6) + 1;
  const u32 scalars = align_up(8 * (field(kernel.resources1, 6, 4) + 1), 16);
  const u32 waves = std::max<u32>((threads + kLanes - 1) / kLanes, 1);
  const u32 by_slots = waves_per_compute_unit(processor) / waves;
  Residency residency{
      .by_size = waves > 1 ? std::min(by_slots, kBarriers) : by_slots,
      .by_registers =
          kSimds * std::min(kVectorBlocks / vector_blocks, kScalarsPerSimd / scalars) / waves};
  if (lds_bytes != 0)
    residency.by_shared_memory = kMostLdsBytes / align_up(lds_bytes, kLdsGranule);
  return residency;
}

}  // namespace tenure::sim::gfx9
