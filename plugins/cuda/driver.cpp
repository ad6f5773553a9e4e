#include "plugins/cuda/driver.h"

#include "common/device/vendor_driver.h"
#include "dynamic_cuda/library.h"
#include "plugins/cuda/compatibility.h"
#include "plugins/cuda/context.h"
#include "plugins/cuda/properties.h"

namespace tenure::cuda {
namespace {

/// Both are indexed by ordinal.
struct Gpus {
  std::vector<CUdevice> handles;
  std::vector<DeviceProperties> properties;
};

class Driver final : public backend::VendorDriver {
 public:
  Driver(Library library, Gpus gpus)
      : VendorDriver(library), library_(std::move(library)), gpus_(std::move(gpus)) {}

  std::span<const DeviceProperties> devices() const override { return gpus_.properties; }

  Status check_compatible(const Image& image, int ordinal) const override {
    return check_runs_on(image.architecture(), image.format(),
                         gpus_.properties[ordinal].architecture);
  }

  /// Between devices with no link, the driver copies through host memory.
  bool can_copy(int /*from_ordinal*/, int /*to_ordinal*/) const override { return true; }

  Result<std::unique_ptr<backend::Context>> open(int ordinal) override {
    return Context::open(library_, gpus_.handles[ordinal], gpus_.properties[ordinal]);
  }

 private:
  Library library_;
  Gpus gpus_;
};

Result<Gpus> list_gpus(const Library& library) {
  int count = 0;
  TENURE_TRY(TENURE_CUDA(library, cuDeviceGetCount, &count));
  Gpus gpus;
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    TENURE_TRY(TENURE_CUDA(library, cuDeviceGet, &gpus.handles.emplace_back(), ordinal));
    gpus.properties.push_back(TENURE_TRY(query_properties(library, gpus.handles.back())));
  }
  return gpus;
}

}  // namespace

Result<std::unique_ptr<backend::Driver>> open_driver() {
  Library library = TENURE_TRY(Library::open());
  Result<Gpus> gpus = list_gpus(library);
  if (!gpus)
    return backend::fail_to_list("NVIDIA GPUs", gpus.error());
  if (gpus->handles.empty())
    return fail("{} finds no device", library.path());
  return std::make_unique<Driver>(std::move(library), std::move(*gpus));
}

}  // namespace tenure::cuda
