#include "common/device/device.h"

#include <algorithm>

#include "common/base/host_pages.h"
#include "common/base/kernel_names.h"
#include "common/base/text.h"
#include "common/device/timed_stream.h"
#include "common/events/findings.h"
#include "common/os/messages.h"
#include "common/settings/settings.h"

namespace tenure {
namespace {

constexpr uint64_t kLargestDefaultCache = uint64_t{1} << 30;
/// A program that frees early and never waits is slowed here, so that its memory stays bounded.
constexpr size_t kMostEarlyReleases = 1024;

MemoryPool::Limits cache_limits(const DeviceProperties& device, const backend::Driver& driver) {
  MemoryPool::Limits limits{.alignment = device.allocation_alignment};
  const uint64_t bytes =
      settings().cache_limit.value_or(std::min(device.memory_bytes / 8, kLargestDefaultCache));
  if (device.guards_allocations) {
    limits.quarantined_bytes = device.memory_bytes;
  } else if (driver.data_checker() != nullptr) {
    limits.quarantined_bytes = bytes / 4;
  } else {
    limits.quarantined_bytes = driver.memory_checker() != nullptr ? bytes / 4 : 0;
    limits.cached_bytes = bytes - limits.quarantined_bytes;
    limits.largest_cached_block = settings().largest_cached_block.value_or(UINT64_MAX);
  }
  return limits;
}

}  // namespace

Device::Device(backend::Driver& driver, PendingWork& pending, int ordinal, std::string label,
               std::unique_ptr<backend::Context> context)
    : driver_(driver),
      pending_(pending),
      ordinal_(ordinal),
      label_(std::move(label)),
      properties_(driver.devices()[ordinal]),
      is_profiled_(settings().profile.has_value()),
      records_memory_(is_profiled_ || is_traced(Topic::kMemory)),
      context_(on_device(std::move(context), label_)),
      memory_(*context_, label_, pending, cache_limits(properties_, driver),
              driver.memory_checker()),
      pins_(*context_, label_, pending),
      modules_(*context_, label_, pending),
      events_(*context_, label_),
      streams_(*this) {}

Result<std::unique_ptr<Device>> Device::open(backend::Driver& driver, PendingWork& pending,
                                             int ordinal, std::string label) {
  auto context = TENURE_TRY(driver.open(ordinal));
  std::unique_ptr<Device> device(
      new Device(driver, pending, ordinal, std::move(label), std::move(context)));
  if (device->properties_.is_synchronous) {
    device->immediate_stream_ =
        std::make_unique<Stream>(*device, TENURE_TRY(device->context_->create_stream()));
  } else {
    TENURE_TRY(device->streams_.reserve(settings().initial_streams));
    TENURE_TRY(device->events_.reserve(settings().initial_events));
  }
  TENURE_TRACE(kInit, "opened {}: {}", device->label(), device->properties().name);
  return device;
}

Result<DeviceAddress> Device::allocate_and_record(const MemoryPool::Request& request) {
  std::optional<events::Activity> activity;
  if (is_profiled_)
    activity = begin_activity(events::Work::kAllocation, request.bytes);
  if (pending_.held_count() > kMostEarlyReleases) [[unlikely]]
    pending_.wait_for_held();

  const Result<DeviceAddress> address = memory_.allocate(request);
  if (!address)
    return fail(address.error(), "allocating {} on {}", format_size(request.bytes), label_);
  if (activity) {
    finish_on_this_thread(*this, std::move(*activity));
    record_memory_use(std::max<size_t>(request.bytes, 1));
  }
  TENURE_TRACE(kMemory, "allocated {} bytes at {} on {}", request.bytes, *address, label_);
  return *address;
}

void Device::record_memory_use(int64_t change) {
  events::emit(&events::Listener::memory_use_changed, label_, bytes_in_use_ += change);
}

Status Device::record_free(DeviceAddress address, size_t bytes) {
  TENURE_TRACE(kMemory, "freeing {} on {}", address, label_);
  if (bytes != 0) {
    if (is_profiled_)
      record_memory_use(-static_cast<int64_t>(bytes));
    return {};
  }
  std::optional<Extent> extent = memory_.extent_at(address);
  if (extent)
    extent->owner = label_;
  // Only someone who asked for checks wants this to fail the run.
  return fail(driver_.memory_checker() != nullptr ? Error::Kind::kMistake : Error::Kind::kOther,
              "{}", findings::record(wrong_free(address.value(), extent), "a free on " + label_));
}

Result<Buffer> Device::allocate_buffer(size_t bytes, MemoryKind kind) {
  return Buffer(*this, TENURE_TRY(allocate(bytes, kind)));
}

bool Device::can_reach(Range memory) {
  const DeviceAddress start(memory.begin);
  if (const std::optional<MemoryPool::Allocation> found = memory_.find(start))
    return found->range.contains(start + (memory.size() - 1));
  if (properties_.why_no_host_access)
    return pins_.address_of(memory.bytes()) == start;
  return are_pages_mapped(memory.begin, memory.end);
}

Result<DeviceAddress> Device::pin(std::span<std::byte> host_memory) {
  const DeviceAddress start(host_memory.data());
  TENURE_TRACE(kMemory, "pinning {} bytes at {} for {}", host_memory.size(), start, label_);
  return in_context(pins_.pin(host_memory), "pinning {} bytes at {} for {}", host_memory.size(),
                    start, label_);
}

Status Device::unpin(const std::byte* start) {
  if (!pins_.unpin(start))
    return fail("unpinning {} for {}: no pinned range starts there", DeviceAddress(start), label_);
  return {};
}

Status Device::pin_mapped(std::span<std::byte> host_memory) {
  const Result<DeviceAddress> pinned = pin(host_memory);
  if (!pinned && settings().pin_mapped_buffers == Settings::Pinning::kMandatory)
    return Failure(pinned.error());
  return {};
}

Status Device::unpin_mapped(const std::byte* start) {
  const Status unpinned = unpin(start);
  return settings().pin_mapped_buffers == Settings::Pinning::kMandatory ? unpinned : Status();
}

Result<Module*> Device::load(const Image& image) {
  const events::Activity activity = begin_activity(events::Work::kLoad, image.bytes().size());
  const auto try_loading = [&]() -> Result<Module*> {
    TENURE_TRY(driver_.check_compatible(image, ordinal_));
    return modules_.load(image);
  };
  Result<Module*> module = try_loading();
  if (!module && module.error().kind == Error::Kind::kOutOfMemory) {
    pending_.wait_for_held();
    memory_.empty_cache();
    module = try_loading();
  }
  if (!module)
    return fail(module.error(), "loading an image on {}", label_);
  if (is_profiled_)
    finish_on_this_thread(*this, activity);
  TENURE_TRACE(kImage, "loaded an {} image of {} on {}", image.architecture(),
               format_size(image.bytes().size()), label_);
  return module;
}

void Device::unload(Module& module) {
  TENURE_TRACE(kImage, "unloading an image from {}", label_);
  modules_.unload(module);
}

Status Device::synchronize(Event& event) {
  return in_context(Stream::reach(event), "waiting for an event on {}", label_);
}

Status Device::upload_and_wait(DeviceAddress to, Bytes from) {
  return run_and_wait([&](Stream& stream) { return stream.upload(to, from); });
}

Status Device::download_and_wait(std::span<std::byte> to, DeviceAddress from) {
  return run_and_wait([&](Stream& stream) { return stream.download(to, from); });
}

void Device::attach(std::unique_ptr<backend::Object> state) {
  const std::lock_guard guard(callers_mutex_);
  attached_.push_back(std::move(state));
}

void Device::note_reclaimed(Leftover leftover) {
  if (!settings().print_leaks && !settings().report)
    return;
  leftover.device = ordinal_;
  const std::lock_guard guard(callers_mutex_);
  reclaimed_.push_back(std::move(leftover));
}

void Device::finish_modules() {
  modules_.detach_all();
  attached_.clear();
}

uint64_t Device::count_launches() const {
  uint64_t count = 0;
  for (const Launches& launches : launches_)
    // A kernel on the host may have called exit.
    count += launches.count + (launches.running != nullptr ? 1 : 0);
  return count;
}

std::vector<std::string> Device::running_kernels() const {
  std::vector<std::string> kernels;
  for (const Launches& launches : launches_)
    if (const backend::Kernel* kernel = launches.running)
      kernels.push_back(
          fmt::format("{} on {}", describe_kernel(kernel->properties().name), label_));
  return kernels;
}

void Device::add_to(Report& report, NameLeftovers* name) {
  std::vector<Leftover>& left = report.left_by_program;
  {
    const std::lock_guard guard(callers_mutex_);
    left.insert(left.end(), reclaimed_.begin(), reclaimed_.end());
  }
  std::map<DeviceAddress, Leftover> allocations;
  for (const auto& [range, kind] : memory_.live_allocations())
    allocations[range.start] = {name_of(Resource::kAllocation), ordinal_, range.size};
  if (name != nullptr)
    name(*this, allocations);
  for (const auto& [address, allocation] : allocations)
    left.push_back(allocation);
  for (const size_t bytes : pins_.sizes())
    left.push_back({name_of(Resource::kPin), ordinal_, bytes});
  left.insert(left.end(), events_.count_held_by_program(), {name_of(Resource::kEvent), ordinal_});
  left.insert(left.end(), streams_.lent_count(), {name_of(Resource::kStream), ordinal_});
}

void Device::lock() {
  callers_mutex_.lock();
  pins_.lock();
  memory_.lock_for_fork();
  modules_.lock();
}

void Device::unlock() {
  modules_.unlock();
  memory_.unlock();
  pins_.unlock();
  callers_mutex_.unlock();
}

}  // namespace tenure
