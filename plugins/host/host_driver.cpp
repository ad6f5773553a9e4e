#include "plugins/host/host_driver.h"

#include <sched.h>
#include <unistd.h>

#include "common/os/environment.h"
#include "plugins/host/host_context.h"

namespace tenure::host {
namespace {

/// As many as LLVM's own host plugin has.
constexpr int kDefaultDevices = 4;

DeviceProperties this_machine(bool is_checked) {
  cpu_set_t usable;
  const bool is_known = sched_getaffinity(0, sizeof usable, &usable) == 0;
  return {.name = "host processor",
          .architecture = "x86_64",
          .memory_bytes = static_cast<uint64_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE)),
          .compute_units =
              static_cast<uint32_t>(is_known ? CPU_COUNT(&usable) : sysconf(_SC_NPROCESSORS_ONLN)),
          .allocation_alignment = is_checked ? 16U : 64U,
          .is_synchronous = true,
          .guards_allocations = is_checked};
}

class Driver final : public backend::Driver {
 public:
  explicit Driver(size_t count) : devices_(count, this_machine(check_.has_value())) {}

  std::span<const DeviceProperties> devices() const override { return devices_; }

  Status check_compatible(const Image& image, int) const override {
    if (const ElfFile* elf = image.elf(); elf != nullptr && elf->header().e_type != ET_DYN)
      return fail("the x86_64 image is not a shared object");
    return {};
  }

  bool can_copy(int, int) const override { return true; }

  Result<std::unique_ptr<backend::Context>> open(int ordinal) override {
    return open_context(ordinal, check_);
  }

  MarkUsable memory_checker() const override { return check_ ? mark_checked_usable : nullptr; }

 private:
  const std::optional<CheckOptions> check_ = CheckOptions::from_environment();
  const std::vector<DeviceProperties> devices_;
};

}  // namespace

Result<std::unique_ptr<backend::Driver>> open_driver() {
  const int64_t count =
      env::integer("TENURE_HOST_DEVICES", 0, kMostDevices).value_or(kDefaultDevices);
  if (count == 0)
    return fail("TENURE_HOST_DEVICES is 0");
  return std::make_unique<Driver>(count);
}

}  // namespace tenure::host
