#include "common/openmp/region.h"

#include <array>
#include <vector>

#include "common/openmp/device_numbering.h"
#include "common/process/messages.h"

namespace tenure::openmp {
namespace {

constexpr uint32_t kInfoLaunches = 16;
constinit std::atomic<uint32_t> info_mask = 0;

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

/// `count` items, uninitialised, and on the heap only if they are many.
template <class T>
class Scratch {
 public:
  explicit Scratch(size_t count) : many_(count > kFew ? count : 0) {}
  T* data() { return many_.empty() ? few_.data() : many_.data(); }

 private:
  static constexpr size_t kFew = 64;
  std::array<T, kFew> few_;
  std::vector<T> many_;
};

}  // namespace

void set_info_mask(uint32_t mask) { info_mask = mask; }

Status Region::launch(Stream& stream, const LaunchRequest& request, Arguments arguments) const {
  const DeviceProperties& device = stream.device().properties();
  // A host kernel is one call, which forks its own teams.
  const LaunchShape shape = device.max_threads_per_block == 1
                                ? LaunchShape()
                                : choose_shape(request, convention_.limits, device, settings());
  if ((info_mask.load(std::memory_order_relaxed) & kInfoLaunches) != 0) [[unlikely]]
    print_launch(stream.device(), shape);
  if (convention_.reduction_bytes != 0) [[unlikely]]
    return launch_reduction(stream, shape, arguments);
  return launch_with(stream, shape, kNoEnvironment, arguments);
}

Status Region::launch_with(Stream& stream, const LaunchShape& shape, DeviceAddress environment,
                           Arguments arguments) const {
  Scratch<uint64_t> word_storage(arguments.count);
  Scratch<Argument> list_storage(arguments.count + 1);
  uint64_t* const words = word_storage.data();
  Argument* const list = list_storage.data();

  Argument* next = list;
  if (convention_.takes_launch_environment)
    *next++ = Argument::of(environment);
  for (size_t i = 0; i < arguments.count; ++i) {
    words[i] = reinterpret_cast<uintptr_t>(arguments.values[i]) + arguments.offsets[i];
    *next++ = Argument::of(words[i]);
  }
  return stream.launch(kernel_, shape, {list, next});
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

void Region::print_launch(const Device& device, const LaunchShape& shape) const {
  print_verbatim(fmt::format(
      "Tenure device {} info: Launching kernel {} with {} blocks and {} threads in {} mode\n",
      device_number_of(device.ordinal()), kernel_.properties().name, shape.blocks.x,
      shape.threads.x, name_of(convention_.limits.mode)));
}

}  // namespace tenure::openmp
