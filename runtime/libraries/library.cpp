#include "runtime/libraries/library.h"

#include "common/base/text.h"
#include "runtime/devices.h"
#include "runtime/policy.h"

namespace tenure::runtime {

Library::Library(LoadedObject object, Contents contents, bool is_permanent)
    : object_(std::move(object)),
      contents_(std::move(contents)),
      file_(object_.name()),
      is_permanent_(is_permanent) {
  for (const Contents::Image& image : contents_.images) {
    if (image.targets.empty())
      objections_.emplace_back("an image is for a target that Tenure has no plugin for");
    for (const Target target : image.targets) {
      const Status placed = place(image, target);
      if (placed)
        continue;
      objections_.push_back(
          fmt::format("{} plugin: {}", plugin_name(target), placed.error().message));
      // The program would only fall back to the host. If it may not, its first region says why.
      if (placed.error().kind == Error::Kind::kFailedStart && policy() != Policy::kMandatory)
        print_warning(placed.error().message);
    }
  }
}

Library::~Library() {
  for (DataEnvironment* environment : devices.all())
    environment->forget(object_.memory);
}

/// Fails if any device of the plugin turns the image down, though the others get it.
Status Library::place(const Contents::Image& image, Target target) {
  const OpenPlugin opened = TENURE_TRY(devices.open(target));
  const Plugin::Visit info(opened.plugin);
  if (!info)
    return Failure(opened.plugin.why_unavailable());

  std::vector<std::string> reasons;
  for (int ordinal = 0; ordinal < info->device_count(); ++ordinal) {
    const Status fits = opened.interface.check_image(*info, ordinal, image.bytes);
    if (fits) {
      DataEnvironment& environment = *TENURE_TRY(devices.adopt(opened, *info))[ordinal];
      images_.try_emplace(environment.number(), environment, contents_, image.bytes, file_);
    } else if (std::ranges::count(reasons, fits.error().message) == 0) {
      was_refused_ = true;
      reasons.push_back(fits.error().message);
    }
  }
  return reasons.empty() ? Status() : fail("{}", join(reasons, "; "));
}

DeviceImage* Library::image_for(int device_number) {
  const auto found = images_.find(device_number);
  return found != images_.end() ? &found->second : nullptr;
}

std::string Library::explain_fit(std::string_view device) const {
  std::string text = fmt::format("no image of {} fits {}:{}", file_, device,
                                 contents_.images.empty() ? "\n  it holds no image" : "");
  for (const std::string& objection : objections_)
    text += "\n  " + objection;
  if (runs_somewhere())
    text += fmt::format("\n  it has an image for device {0}: try OMP_DEFAULT_DEVICE={0}",
                        images_.begin()->first);
  return text;
}

}  // namespace tenure::runtime
