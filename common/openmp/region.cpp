#include "common/openmp/region.h"

#include <array>
#include <vector>

#include "common/base/scratch.h"
#include "common/process/info_mask.h"
#include "common/process/messages.h"

namespace tenure::openmp {
namespace {

/// What the device runtime takes for "no launch environment".
constexpr DeviceAddress kNoEnvironment(~uint64_t{0});

/// The start of a reduction's scratch. The runtime's counters begin at zero.
struct LaunchEnvironment {
  uint32_t teams_done = 0;
  uint32_t rounds_done = 0;
  DeviceAddress items;
};
static_assert(sizeof(LaunchEnvironment) == 16);
constexpr size_t kItemsOffset = 256;

/// Must last until the kernel has run: the copy reads one member, and the kernel uses the other.
struct ReductionScratch : backend::Object {
  LaunchEnvironment initial;
  Buffer memory;
};

}  // namespace

Status Region::launch(Stream& stream, const LaunchRequest& request, Arguments arguments) const {
  const DeviceProperties& device = stream.device().properties();
  // A host kernel is one call, which forks its own teams.
  const LaunchShape shape = device.max_threads_per_block == 1
                                ? LaunchShape()
                                : choose_shape(request, convention_.limits, device, settings());
  if (wants(Info::kLaunches)) [[unlikely]]
    print_launch(shape);
  if (convention_.reduction_bytes != 0) [[unlikely]]
    return launch_reduction(stream, shape, arguments);
  return launch_with(stream, shape, kNoEnvironment, arguments);
}

Status Region::launch_with(Stream& stream, const LaunchShape& shape, DeviceAddress environment,
                           Arguments arguments) const {
  Scratch<Argument> storage(arguments.size() + 1);
  Argument* const list = storage.data();
  Argument* next = list;
  if (convention_.takes_launch_environment)
    *next++ = Argument::of(environment);
  for (const uint64_t& word : arguments)
    *next++ = Argument::of(word);
  return stream.launch({kernel_, shape, {list, next}});
}

Status Region::launch_reduction(Stream& stream, const LaunchShape& shape,
                                Arguments arguments) const {
  Device& device = stream.device();
  const PendingWork::Time made = device.pending_work().now();
  auto scratch = std::make_unique<ReductionScratch>();
  scratch->memory = TENURE_TRY(device.allocate_buffer(kItemsOffset + convention_.reduction_bytes));
  const DeviceAddress environment = scratch->memory.address();
  scratch->initial.items = environment + kItemsOffset;

  Status status = stream.upload(environment, bytes_of(scratch->initial));
  if (status)
    status = launch_with(stream, shape, environment, arguments);
  device.pending_work().release_after_users(made, std::move(scratch));
  return status;
}

void Region::print_launch(const LaunchShape& shape) const {
  print_verbatim(fmt::format(
      "Tenure device {} info: Launching kernel {} with {} blocks and {} threads in {} mode\n",
      device_number_, kernel_.properties().name, shape.blocks.x, shape.threads.x,
      name_of(convention_.limits.mode)));
}

}  // namespace tenure::openmp
