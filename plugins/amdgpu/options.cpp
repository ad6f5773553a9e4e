#include "plugins/amdgpu/options.h"

#include <algorithm>

#include "common/os/environment.h"
#include "common/settings/settings.h"

namespace tenure::amdgpu {

Options Options::from_environment() {
  Options options;
  const auto read = [](auto& option, const auto& value) {
    if (value)
      option = std::remove_reference_t<decltype(option)>(*value);
  };
  // HIP's variable comes first, so that the more particular one wins.
  read(options.most_queues, env::integer("GPU_MAX_HW_QUEUES", 0, UINT32_MAX));
  read(options.most_queues, env::integer("LIBOMPTARGET_AMDGPU_NUM_HSA_QUEUES", 0, UINT32_MAX));
  read(options.queue_size, env::integer("LIBOMPTARGET_AMDGPU_HSA_QUEUE_SIZE", 1, UINT32_MAX));
  read(options.prefers_idle_queues, env::flag("LIBOMPTARGET_AMDGPU_HSA_QUEUE_BUSY_TRACKING"));
  read(options.teams_per_compute_unit, env::integer("OMP_TARGET_TEAMS_PER_PROC", 1, 1024));
  read(options.teams_per_compute_unit, env::integer("LIBOMPTARGET_AMDGPU_TEAMS_PER_CU", 1, 1024));
  read(options.most_async_copy_bytes, env::size("LIBOMPTARGET_AMDGPU_MAX_ASYNC_COPY_BYTES"));
  read(options.initial_signals,
       env::integer("LIBOMPTARGET_AMDGPU_NUM_INITIAL_HSA_SIGNALS", 0, 1024));
  read(options.spin_time, env::integer("LIBOMPTARGET_AMDGPU_STREAM_BUSYWAIT", 0, UINT32_MAX));
  read(options.spreads_copies, env::flag("LIBOMPTARGET_AMDGPU_USE_MULTIPLE_SDMA_ENGINES"));
  read(options.maps_like_apu, env::flag("OMPX_APU_MAPS"));
  if (const auto stack_size = settings().stack_size)
    options.stack_bytes = std::min<uint64_t>(*stack_size, UINT32_MAX);
  return options;
}

}  // namespace tenure::amdgpu
