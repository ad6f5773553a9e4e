#include "plugins/cuda/compatibility.h"

#include <charconv>

namespace tenure::cuda {
namespace {

struct Architecture {
  /// 86 for compute capability 8.6.
  unsigned number = 0;
  /// "a" ties code to this very architecture, and "f" to its family.
  std::string_view suffix;

  /// CUDA 13 renamed sm_101 to sm_110. It was never of sm_100's family.
  unsigned chip() const { return number == 101 ? 110 : number; }
  unsigned family() const { return chip() / 10; }
};

Result<Architecture> parse_architecture(std::string_view name) {
  constexpr std::string_view kPrefix = "sm_";
  if (name.starts_with(kPrefix)) {
    Architecture parsed;
    const auto [rest, error] =
        std::from_chars(name.begin() + kPrefix.size(), name.end(), parsed.number);
    parsed.suffix = std::string_view(rest, name.end());
    if (error == std::errc() &&
        (parsed.suffix.empty() || parsed.suffix == "a" || parsed.suffix == "f"))
      return parsed;
  }
  return fail("'{}' is not an NVIDIA architecture", name);
}

bool runs_on(Architecture image, Image::Format format, Architecture device) {
  if (image.suffix == "a")
    return image.chip() == device.chip();
  // The driver compiles plain PTX for any later device. Machine code stays within a family.
  if (format != Image::Format::kElf && image.suffix.empty())
    return image.number <= device.number;
  return image.family() == device.family() && image.chip() <= device.chip();
}

}  // namespace

Status check_runs_on(std::string_view image_architecture, Image::Format format,
                     std::string_view device_architecture) {
  const Architecture image = TENURE_TRY(parse_architecture(image_architecture));
  const Architecture device = TENURE_TRY(parse_architecture(device_architecture));
  if (runs_on(image, format, device))
    return {};
  return fail("the image is for {} but the device is {}; build with --offload-arch={}",
              image_architecture, device_architecture, device_architecture);
}

}  // namespace tenure::cuda
