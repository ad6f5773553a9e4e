#include "sim/cuda/model.h"

#include <algorithm>

namespace tenure::sim::cuda {
namespace {

constexpr int kWarp = 32;

constexpr Model kModels[] = {
    {70, 80, 2048, 32, 96 << 10, 96 << 10},      // V100
    {75, 40, 1024, 16, 64 << 10, 64 << 10},      // T4
    {80, 108, 2048, 32, 164 << 10, 163 << 10},   // A100
    {86, 84, 1536, 16, 100 << 10, 99 << 10},     // A40
    {89, 142, 1536, 24, 100 << 10, 99 << 10},    // L40
    {90, 132, 2048, 32, 228 << 10, 227 << 10},   // H100
    {100, 148, 2048, 32, 228 << 10, 227 << 10},  // B200
    {120, 188, 1536, 24, 100 << 10, 99 << 10},   // RTX PRO 6000
};

/// Each quarter of a multiprocessor has its own registers, and gives a thread a multiple of 8.
int warps_with(int registers) {
  const auto per_warp = static_cast<int>(align_up(std::max(registers, 1), 8)) * kWarp;
  return kRegistersPerMultiprocessor / 4 / per_warp * 4;
}

}  // namespace

Model Model::of(int architecture) {
  Model nearest = kModels[0];
  for (const Model& model : kModels)
    if (model.architecture <= architecture)
      nearest = model;
  nearest.architecture = architecture;
  return nearest;
}

check::Residency Model::resident_blocks(uint32_t threads, int registers,
                                        uint64_t shared_bytes) const {
  const uint32_t warps = std::max((threads + kWarp - 1) / kWarp, 1U);
  const int reserved = shared_bytes_per_multiprocessor - most_shared_bytes_per_block;
  const uint64_t taken = align_up(shared_bytes + reserved, architecture < 80 ? 256 : 128);
  check::Residency residency{
      .by_size =
          std::min<uint32_t>(threads_per_multiprocessor / kWarp / warps, blocks_per_multiprocessor),
      .by_registers = warps_with(registers) / warps};
  if (taken != 0)
    residency.by_shared_memory = shared_bytes_per_multiprocessor / taken;
  return residency;
}

int most_threads_with(int registers) {
  return std::min(warps_with(registers) * kWarp, kMostThreadsPerBlock);
}

}  // namespace tenure::sim::cuda
