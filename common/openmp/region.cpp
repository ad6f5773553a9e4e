#include "common/openmp/region.h"

#include <algorithm>
#include <cstring>
#include <memory>
#include <vector>

#include "common/base/scratch.h"
#include "common/os/messages.h"
#include "common/settings/info_mask.h"

namespace tenure::openmp {
namespace {

/// What the device runtime takes for "no launch environment".
constexpr DeviceAddress kNoEnvironment(~uint64_t{0});

/// Up to clang 22. The device runtime's counters begin at zero.
struct LeadingEnvironment {
  uint32_t teams_done = 0;
  uint32_t rounds_done = 0;
  DeviceAddress items;
};
static_assert(sizeof(LeadingEnvironment) == 16);

/// From clang 23. Dynamic shared memory is always the real thing here, never a fallback.
struct TrailingEnvironment {
  DeviceAddress items;
  DeviceAddress fallback_memory;
  uint32_t teams_done = 0;
  uint32_t dynamic_shared_bytes = 0;
  uint64_t fallback_kind = 0;
};
static_assert(sizeof(TrailingEnvironment) == 32);

/// An environment and then a reduction's items. It must last until the kernel has run: the copy
/// reads one of the values, and the kernel uses the memory.
struct LaunchScratch : backend::Object {
  static constexpr size_t kItemsOffset = 256;

  LeadingEnvironment leading;
  TrailingEnvironment trailing;
  Buffer memory;
};

/// The result points into what `given` does.
Result<std::vector<Argument>> unpack(const LanguageArguments& given,
                                     const backend::KernelProperties& kernel) {
  if (!kernel.parameter_sizes)
    return fail("launching {} in CUDA syntax needs a driver from CUDA 12.4 on", kernel.name);
  const std::vector<uint32_t>& sizes = *kernel.parameter_sizes;
  std::vector<Argument> arguments;
  if (sizes.empty())
    return arguments;

  // Both forms begin with a number, and a count of arguments is less than that of their bytes.
  uint32_t number = 0;
  std::memcpy(&number, &given, sizeof number);
  const size_t bytes = kernel.parameter_offsets.back() + sizes.back();
  const bool is_listed = number == sizes.size();
  if (is_listed == (number >= bytes))
    return fail("cannot tell how the compiler passed the {} arguments of {}", sizes.size(),
                kernel.name);
  for (size_t i = 0; i < sizes.size(); ++i)
    arguments.push_back(
        {is_listed ? given.listed.values[i] : given.packed.block + kernel.parameter_offsets[i],
         sizes[i]});
  return arguments;
}

/// A host kernel is one call, which forks its own teams.
bool is_host(const DeviceProperties& device) { return device.max_threads_per_block == 1; }

}  // namespace

Status Region::launch(Stream& stream, const LaunchRequest& request, Arguments arguments) const {
  const DeviceProperties& device = stream.device().properties();
  // Copying a shape that has just been written by field would wait for those stores.
  static constexpr LaunchShape kOneCall;
  std::optional<LaunchShape> chosen;
  const LaunchShape& shape =
      is_host(device)
          ? kOneCall
          : chosen.emplace(choose_shape(request, convention_.limits, device, settings()));
  if (wants(Info::kLaunches)) [[unlikely]]
    print_launch(shape);
  if (request.language_arguments != nullptr) [[unlikely]] {
    const auto unpacked = TENURE_TRY(unpack(*request.language_arguments, kernel_.properties()));
    return stream.launch({kernel_, shape, unpacked});
  }
  const bool is_last = request.has_environment_last && !arguments.empty();
  const size_t count = arguments.size() - (is_last ? 1 : 0);
  if (convention_.reduction_item_bytes != 0 || (is_last && shape.dynamic_shared_bytes != 0))
      [[unlikely]]
    return launch_with_scratch(stream, shape, is_last, arguments.first(count));
  return launch_with(stream, shape, kNoEnvironment, is_last, arguments.first(count));
}

Status Region::launch_with(Stream& stream, const LaunchShape& shape, DeviceAddress environment,
                           bool is_environment_last, Arguments arguments) const {
  Scratch<Argument> storage(arguments.size() + 1);
  Argument* const list = storage.data();
  Argument* next = list;
  if (convention_.takes_launch_environment && !is_environment_last)
    *next++ = Argument::of(environment);
  for (const uint64_t& word : arguments)
    *next++ = Argument::of(word);
  if (!is_environment_last)
    return stream.launch({kernel_, shape, {list, next}});

  *next++ = Argument::of(environment);
  if (!is_host(stream.device().properties()))
    return stream.launch({kernel_, shape, {list, next}});
  // Such a host kernel takes one array of pointers to its arguments. It has run when launch
  // returns.
  Scratch<const void*> pointers(arguments.size() + 1);
  const void** const array = pointers.data();
  std::transform(list, next, array, [](const Argument& argument) { return argument.value; });
  const Argument only = Argument::of(array);
  return stream.launch({kernel_, shape, {&only, 1}});
}

Status Region::launch_with_scratch(Stream& stream, const LaunchShape& shape,
                                   bool is_environment_last, Arguments arguments) const {
  Device& device = stream.device();
  const PendingWork::Time made = device.pending_work().now();
  const uint64_t item_count =
      is_environment_last ? shape.blocks.volume() : convention_.reduction_item_count;
  auto scratch = std::make_unique<LaunchScratch>();
  scratch->memory = TENURE_TRY(device.allocate_buffer(
      LaunchScratch::kItemsOffset + item_count * convention_.reduction_item_bytes));
  const DeviceAddress environment = scratch->memory.address();
  scratch->leading.items = scratch->trailing.items = environment + LaunchScratch::kItemsOffset;
  scratch->trailing.dynamic_shared_bytes = shape.dynamic_shared_bytes;

  Status status = stream.upload(
      environment, is_environment_last ? bytes_of(scratch->trailing) : bytes_of(scratch->leading));
  if (status)
    status = launch_with(stream, shape, environment, is_environment_last, arguments);
  device.pending_work().release_after_users(made, std::move(scratch));
  return status;
}

void Region::print_launch(const LaunchShape& shape) const {
  print_verbatim(fmt::format(
      "Tenure device {} info: Launching kernel {} with {} blocks and {} threads in {} mode\n",
      device_number_, kernel_.properties().name, shape.blocks.volume(), shape.threads.volume(),
      name_of(convention_.limits.mode)));
}

}  // namespace tenure::openmp
