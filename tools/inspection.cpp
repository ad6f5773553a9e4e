#include "tools/inspection.h"

#include <algorithm>

#include "common/base/libomptarget_version.h"
#include "common/base/text.h"
#include "tools/embedded_images.h"
#include "tools/opened_plugin.h"

namespace tenure::tool {
namespace {

using Images = std::span<const Result<Image>>;

/// Only the driver knows all that it needs of an image. But loading a host image would run its
/// code, and bitcode would have to be compiled first.
Status try_image(DeviceInfo& info, int ordinal, const Image& image) {
  TENURE_TRY(info.driver().check_compatible(image, ordinal));
  if (image.target() == Target::kHost || image.format() == Image::Format::kBitcode)
    return {};
  Device& device = *TENURE_TRY(info.device(ordinal));
  device.unload(*TENURE_TRY(device.load(image)));
  return {};
}

Result<size_t> choose_image(DeviceInfo& info, int ordinal, Target target, Images images) {
  std::vector<std::string> reasons;
  for (size_t index = 0; index < images.size(); ++index) {
    if (!images[index] || images[index]->target() != target)
      continue;
    const Status fits = try_image(info, ordinal, *images[index]);
    if (fits)
      return index;
    reasons.push_back(fits.error().message);
  }
  if (reasons.empty())
    return fail("the file has no {} image", name_of(target));
  return fail("{}", join(reasons, "; "));
}

std::vector<Verdict> judge(const char* name, Images images) {
  const Result<Plugin*> plugin = open_plugin(name);
  if (!plugin)
    return {{.plugin = name, .image = Failure(plugin.error())}};
  const Plugin::Visit visit(**plugin);
  if (!visit)
    return {{.plugin = name, .image = Failure((*plugin)->why_unavailable())}};

  std::vector<Verdict> verdicts;
  verdicts.reserve(visit->device_count());
  for (int ordinal = 0; ordinal < visit->device_count(); ++ordinal)
    verdicts.push_back({name, ordinal, visit->driver().devices()[ordinal].architecture,
                        choose_image(*visit, ordinal, (*plugin)->description().target, images)});
  return verdicts;
}

ImageSummary summarise(const Image& image) {
  return {image.target(),       image.architecture(),
          image.bytes().size(), image.format() == Image::Format::kBitcode,
          holds_ptx(image),     kernel_symbols(image)};
}

}  // namespace

Result<Inspection> inspect_file(const std::string& path) {
  const Pages file = TENURE_TRY(map_file(path.c_str()));
  if (!Image::identify(file.get()) && !ElfFile::has_magic(file.get()))
    return fail("{} is not a program, a library or a device image", path);
  Result<Image> whole = Image::parse(file.get());
  if (!whole)
    return fail(whole.error(), "cannot read {}", path);

  Inspection inspection;
  std::vector<Result<Image>> images;
  if (whole->target() == Target::kHost && whole->elf() != nullptr) {
    for (const std::string_view library : whole->elf()->needed_libraries())
      if (libomptarget_version(library))
        inspection.libomptarget = library;
    images = find_embedded_images(file.get());
  } else {
    images.push_back(std::move(whole));
  }

  for (const Result<Image>& image : images)
    inspection.images.push_back(image.map(summarise));
  for (const char* name : kPluginNames)
    std::ranges::move(judge(name, images), std::back_inserter(inspection.verdicts));
  return inspection;
}

}  // namespace tenure::tool
