#pragma once

// The agents and memory pools that the software GPU claims: one CPU, and GPUs whose memory the CPU
// cannot address.

#include <optional>
#include <string>
#include <vector>

#include "dynamic_hsa/api/hsa_ext_amd.h"
#include "sim/core/settings.h"

namespace tenure::sim::hsa {

/// A processor and its features, as in "gfx90a:sramecc+:xnack-".
struct TargetId {
  std::string processor;
  bool sramecc = true;
  bool xnack = false;
  bool is_apu = false;  ///< It is spelt "mi300a", and its processor is gfx942.

  /// A feature that `text` leaves out is as in `defaults`.
  static std::optional<TargetId> parse(std::string_view text, TargetId defaults);
  std::string isa_name() const;
  /// gfx10 and later run 32 lanes and have no SRAM ECC.
  bool is_rdna() const { return processor.starts_with("gfx1"); }
};

struct Agent {
  static constexpr int kCpu = -1;

  hsa_agent_t handle;
  int device;  ///< From zero for GPUs.
  TargetId target;
  uint32_t chip_id = 0;
  uint32_t compute_units = 0;

  bool is_gpu() const { return device != kCpu; }
};

struct Pool {
  hsa_amd_memory_pool_t handle;
  int device;
  hsa_amd_segment_t segment;
  uint32_t flags;
  uint64_t bytes;
};

/// Immutable.
class Topology {
 public:
  explicit Topology(const Settings& settings);

  /// The CPU, then the GPUs.
  const std::vector<Agent>& agents() const { return agents_; }
  const Agent& agent_of(int device) const { return agents_[device + 1]; }
  const std::vector<Pool>& pools() const { return pools_; }

  /// Null for an unknown handle.
  const Agent* find(hsa_agent_t handle) const;
  const Pool* find(hsa_amd_memory_pool_t handle) const;

 private:
  std::vector<Agent> agents_;
  std::vector<Pool> pools_;
};

}  // namespace tenure::sim::hsa
