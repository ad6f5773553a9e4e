#include "plugins/cuda/driver.h"

#include <tenure/memory_checker.h>

#include "dynamic_cuda/library.h"
#include "plugins/cuda/compatibility.h"
#include "plugins/cuda/context.h"
#include "plugins/cuda/properties.h"

namespace tenure::cuda {
namespace {

class Driver final : public backend::Driver {
 public:
  Driver(Library library, std::vector<CUdevice> handles, std::vector<DeviceProperties> properties)
      : library_(std::move(library)),
        mark_usable_(library_.find<decltype(tenure_mark_usable)>("tenure_mark_usable")),
        handles_(std::move(handles)),
        properties_(std::move(properties)) {}

  std::span<const DeviceProperties> devices() const override { return properties_; }

  Status check_compatible(const Image& image, int ordinal) const override {
    return check_runs_on(image.architecture(), image.format(), properties_[ordinal].architecture);
  }

  /// Between devices with no link, the driver copies through host memory.
  bool can_copy(int /*from_ordinal*/, int /*to_ordinal*/) const override { return true; }

  Result<std::unique_ptr<backend::Context>> open(int ordinal) override {
    return Context::open(library_, handles_[ordinal], properties_[ordinal]);
  }

  MarkUsable memory_checker() const override { return mark_usable_; }

 private:
  Library library_;
  MarkUsable mark_usable_;
  std::vector<CUdevice> handles_;
  std::vector<DeviceProperties> properties_;
};

}  // namespace

Result<std::unique_ptr<backend::Driver>> open_driver() {
  Library library = TENURE_TRY(Library::open());
  int count = 0;
  TENURE_TRY(TENURE_CUDA(library, cuDeviceGetCount, &count));
  if (count == 0)
    return fail("{} finds no device", library.path());

  std::vector<CUdevice> handles(count);
  std::vector<DeviceProperties> properties(count);
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    TENURE_TRY(TENURE_CUDA(library, cuDeviceGet, &handles[ordinal], ordinal));
    properties[ordinal] = TENURE_TRY(query_properties(library, handles[ordinal]));
  }
  return std::make_unique<Driver>(std::move(library), std::move(handles), std::move(properties));
}

}  // namespace tenure::cuda
