#include "sim/lanes/host_vectors.h"

#include <algorithm>

#include "common/os/environment.h"

namespace tenure::sim {
namespace {

HostVectors of_processor() {
#ifdef __SANITIZE_THREAD__
  // Only the portable form reaches memory through atomics alone.
  return HostVectors::kNone;
#elif !defined(__x86_64__)
  return HostVectors::kAvx512;
#else
  __builtin_cpu_init();
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") ||
      !__builtin_cpu_supports("bmi2"))
    return HostVectors::kNone;
  return __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw") &&
                 __builtin_cpu_supports("avx512dq")
             ? HostVectors::kAvx512
             : HostVectors::kAvx2;
#endif
}

}  // namespace

HostVectors widest_host_vectors() {
  const std::optional<size_t> limit = env::choice("TENURE_SIM_VECTORS", {"none", "avx2", "avx512"});
  return std::min(of_processor(), limit ? static_cast<HostVectors>(*limit) : HostVectors::kAvx512);
}

}  // namespace tenure::sim
