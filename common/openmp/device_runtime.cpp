#include "common/openmp/device_runtime.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "common/image/references.h"
#include "common/openmp/device_numbering.h"
#include "common/openmp/indirect_calls.h"
#include "common/settings/settings.h"
#include "devicertl/checking/hints.h"

namespace tenure::openmp {
namespace {

/// It has grown at the end: 16 bytes up to 16, 24 in 17, and 48 from 18.
struct DeviceEnvironment {
  uint32_t debug_kinds;
  uint32_t device_count;
  uint32_t device_number;
  uint32_t dynamic_shared_bytes;
  uint64_t clock_frequency;
  DeviceAddress indirect_calls;
  uint64_t indirect_call_count;
  uint64_t resident_warps;
};
static_assert(sizeof(DeviceEnvironment) == 48);

/// The start of <kernel>_kernel_environment, from 18. A limit of 0 or less is unset.
struct KernelEnvironment {
  uint8_t uses_state_machine;
  uint8_t may_nest_parallelism;
  ExecutionMode mode;
  int32_t min_threads;
  int32_t max_threads;
  int32_t min_teams;
  int32_t max_teams;
  int32_t reduction_item_bytes;
  int32_t reduction_item_count;  ///< Gone in 23.
};
static_assert(sizeof(KernelEnvironment) == 28);

constexpr std::string_view kEnvironmentSuffix = "_kernel_environment";
/// Up to 17 the mode alone is described, in one byte. AMD's compiler still makes it.
constexpr std::string_view kModeSuffix = "_exec_mode";
/// AMD's compiler alone: the threads of a team, and whether the loop's bounds are arguments.
constexpr std::string_view kTeamSizeSuffix = "_wg_size";
constexpr std::string_view kMultiDeviceSuffix = "_multi_device";

struct HeapTracker {
  uint64_t allocations = 0;
  uint64_t total_bytes = 0;
  uint64_t smallest = UINT32_MAX;
  uint64_t largest = 0;
};

constexpr const char* kHeap = "__omp_rtl_device_memory_pool";
constexpr uint64_t kDefaultHeapBytes = uint64_t{512} << 20;

uint32_t limit_or(int32_t limit, uint32_t unset) { return limit > 0 ? limit : unset; }

bool describes_a_kernel(std::string_view symbol) {
  return std::ranges::any_of(
      std::array{kEnvironmentSuffix, kModeSuffix, kTeamSizeSuffix, kMultiDeviceSuffix},
      [&](std::string_view suffix) { return symbol.ends_with(suffix); });
}

Status check_mode(const std::string& kernel, ExecutionMode mode) {
  // Its number of teams must match a buffer whose size each release of the compiler works out anew.
  constexpr auto kCrossTeamReduction = static_cast<ExecutionMode>(8);
  if (mode == kCrossTeamReduction)
    return fail(
        "the kernel {} is a cross-team reduction of AMD's compiler (execution mode 8), which is "
        "not supported: compile with -fno-openmp-target-xteam-reduction",
        kernel);
  if (mode > ExecutionMode::kGenericSpmd && mode != ExecutionMode::kNoLoop &&
      mode != ExecutionMode::kBigJumpLoop)
    return fail("the kernel {} has the unknown execution mode {}", kernel, static_cast<int>(mode));
  return {};
}

}  // namespace

Result<DeviceRuntime> DeviceRuntime::prepare(Device& device, int device_count, Module& module,
                                             const Image& image,
                                             std::span<const tgt_entry> entries) {
  if (image.elf() != nullptr && image.elf()->find_symbol("__needs_host_services") != nullptr)
    return fail(
        "the image prints or allocates through the host services of AMD's compiler, which are not "
        "supported: run it with --stock");
  DeviceRuntime runtime(device, module);
  if (const ElfFile* elf = image.elf()) {
    runtime.is_tenures_ = elf->find_symbol("__tenure_device_runtime") != nullptr;
    runtime.is_checking_build_ = elf->find_symbol(hints::kVariable) != nullptr;
  }
  runtime.copy_kernel_descriptions(image);
  const uint64_t indirect_call_count = TENURE_TRY(runtime.build_indirect_calls(entries));
  TENURE_TRY(runtime.write_environment(device_count, indirect_call_count));
  TENURE_TRY(runtime.provide_heap(image));
  return runtime;
}

Status DeviceRuntime::write_if_present(const std::string& name, Bytes value) {
  const std::optional<DeviceRange> variable = TENURE_TRY(module_->find_global(name));
  if (!variable)
    return {};
  return device_->upload_and_wait(variable->start,
                                  value.first(std::min(value.size(), variable->size)));
}

void DeviceRuntime::copy_kernel_descriptions(const Image& image) {
  const ElfFile* elf = image.elf();
  if (elf == nullptr)
    return;
  for (const auto table : {elf->symbols(), elf->dynamic_symbols()})
    for (const ElfFile::Symbol& symbol : table)
      if (describes_a_kernel(symbol.name))
        if (const std::optional<Bytes> value = elf->initial_value(symbol))
          constants_.try_emplace(
              std::string(symbol.name), value->begin(),
              value->begin() + std::min(value->size(), sizeof(KernelEnvironment)));
}

Result<bool> DeviceRuntime::read_constant(const std::string& name,
                                          std::span<std::byte> value) const {
  if (const auto known = constants_.find(name); known != constants_.end()) {
    std::copy_n(known->second.begin(), std::min(known->second.size(), value.size()), value.begin());
    return true;
  }
  const std::optional<DeviceRange> variable = TENURE_TRY(module_->find_global(name));
  if (variable)
    TENURE_TRY(device_->download_and_wait(value.first(std::min(value.size(), variable->size)),
                                          variable->start));
  return variable.has_value();
}

template <class T>
std::optional<T> DeviceRuntime::constant_in_image(const std::string& name) const {
  const auto known = constants_.find(name);
  if (known == constants_.end())
    return std::nullopt;
  T value{};
  std::memcpy(&value, known->second.data(), std::min(known->second.size(), sizeof value));
  return value;
}

Result<uint64_t> DeviceRuntime::build_indirect_calls(std::span<const tgt_entry> entries) {
  const std::vector<IndirectCall> calls =
      TENURE_TRY(read_indirect_calls(*device_, *module_, entries));
  if (calls.empty())
    return 0;
  const Bytes table = std::as_bytes(std::span(calls));
  indirect_calls_ = TENURE_TRY(device_->allocate_buffer(table.size()));
  TENURE_TRY(device_->upload_and_wait(indirect_calls_.address(), table));
  return calls.size();
}

Status DeviceRuntime::write_environment(int device_count, uint64_t indirect_call_count) {
  const DeviceProperties& properties = device_->properties();
  const DeviceEnvironment environment{
      .debug_kinds = settings().device_runtime_debug,
      .device_count = static_cast<uint32_t>(device_number_of(device_count)),
      .device_number = static_cast<uint32_t>(device_number_of(device_->ordinal())),
      .dynamic_shared_bytes = settings().dynamic_shared_bytes,
      .clock_frequency = properties.clock_frequency,
      .indirect_calls = indirect_calls_.address(),
      .indirect_call_count = indirect_call_count,
      .resident_warps = uint64_t{properties.compute_units} * properties.max_warps_per_compute_unit};
  TENURE_TRY(write_if_present("omptarget_device_environment", bytes_of(environment)));  // 14 and 15
  return write_if_present("__omp_rtl_device_environment", bytes_of(environment));
}

Status DeviceRuntime::provide_heap(const Image& image) {
  // On NVIDIA the variable is there too, but malloc is the driver's.
  // Tenure's own device runtime wants this heap only from a plugin that serves no calls.
  if (image.target() != Target::kAmd || is_tenures_)
    return {};
  const std::optional<DeviceRange> variable = TENURE_TRY(module_->find_global(kHeap));
  // Every image has the variable, though most have no code that allocates.
  if (!variable || (!settings().heap_size && !may_use(image, kHeap)))
    return {};
  const uint64_t bytes = settings().heap_size.value_or(kDefaultHeapBytes);
  if (bytes == 0)
    return {};
  Result<Buffer> memory = device_->allocate_buffer(bytes);
  if (!memory)
    return fail(memory.error(), "making the heap for device malloc (see LIBOMPTARGET_HEAP_SIZE)");
  heap_ = std::move(*memory);
  // The device runtime finds the heap's end by adding the size to the address of the variable, not
  // to its value. Given the true size it would trap early or run past the end. This may wrap.
  const DeviceRange heap{heap_.address(),
                         (heap_.address() + bytes).value() - variable->start.value()};
  TENURE_TRY(write_if_present(kHeap, bytes_of(heap)));
  return write_if_present("__omp_rtl_device_memory_pool_tracker", bytes_of(HeapTracker()));
}

Result<Region::Convention> DeviceRuntime::convention_of(const backend::Kernel& kernel,
                                                        LlvmVersion compiler) const {
  const std::string& name = kernel.properties().name;
  const bool has_environment = compiler >= LlvmVersion::k18;
  const std::string mode_name = name + std::string(kModeSuffix);
  // An undescribed kernel is generic up to 17, and later a bare one.
  KernelEnvironment described{.mode =
                                  has_environment ? ExecutionMode::kBare : ExecutionMode::kGeneric};
  if (!has_environment) {
    TENURE_TRY(read_constant(mode_name, writable_bytes_of(described.mode)));
  } else {
    const bool is_described = TENURE_TRY(
        read_constant(name + std::string(kEnvironmentSuffix), writable_bytes_of(described)));
    // Between the ordinary modes the optimiser may have changed only the environment's.
    if (const auto mode = constant_in_image<ExecutionMode>(mode_name);
        mode && (!is_described || mode > ExecutionMode::kGenericSpmd))
      described.mode = *mode;
  }
  TENURE_TRY(check_mode(name, described.mode));
  if (constant_in_image<uint8_t>(name + std::string(kMultiDeviceSuffix)).value_or(0) != 0)
    return fail(
        "the kernel {} is split over devices by AMD's compiler, which is not supported: compile "
        "without -fopenmp-target-multi-device",
        name);
  if (const auto threads = constant_in_image<uint16_t>(name + std::string(kTeamSizeSuffix))) {
    described.max_threads = *threads;
    // A converted kernel's size counts a main warp that it no longer has.
    if (described.mode != ExecutionMode::kGenericSpmd)
      described.min_threads = *threads;
  }

  return Region::Convention{
      .limits = {.mode = described.mode,
                 .min_threads = limit_or(described.min_threads, 0),
                 .max_threads = std::min({limit_or(described.max_threads, UINT32_MAX),
                                          kernel.properties().max_threads_per_block,
                                          device_->properties().max_threads_per_block}),
                 .can_narrow_teams = compiler >= LlvmVersion::k17,
                 .favours_narrow_teams = is_tenures_ && described.reduction_item_bytes > 0,
                 .is_for_checking = is_checking_build_},
      .takes_launch_environment = has_environment,
      .reduction_item_bytes = limit_or(described.reduction_item_bytes, 0),
      .reduction_item_count = limit_or(described.reduction_item_count, 0)};
}

}  // namespace tenure::openmp
