#include <cstdio>

#include "common/base/kernel_names.h"
#include "common/base/text.h"
#include "tools/commands.h"
#include "tools/inspection.h"
#include "tools/json.h"
#include "tools/launch_environment.h"

namespace tenure::tool {
namespace {

std::string as_text(const ImageSummary& image) {
  std::string text =
      fmt::format("{} {}, {}", name_of(image.target), image.architecture, format_size(image.bytes));
  if (image.is_bitcode)
    return text + ", LLVM bitcode that is compiled when it is loaded\n";
  if (image.target == Target::kNvidia)
    text += image.holds_ptx ? ", holds PTX" : ", holds no PTX";
  text +=
      fmt::format(", {} kernel{}\n", image.kernels.size(), image.kernels.size() == 1 ? "" : "s");
  for (const std::string& symbol : image.kernels) {
    const std::string title = kernel_title(symbol);
    text += fmt::format("    {}{}\n", title, title == symbol ? "" : "  (" + symbol + ")");
  }
  return text;
}

std::string as_text(const Verdict& verdict) {
  if (!verdict.device)
    return "no devices: " + verdict.image.error().message;
  return fmt::format("({}): {}", verdict.architecture,
                     verdict.image ? fmt::format("would run image {}", *verdict.image)
                                   : "would not run: " + verdict.image.error().message);
}

std::string as_text(const std::string& path, const Inspection& found) {
  std::string text =
      fmt::format("{} needs {}\n", path, found.libomptarget.value_or("no libomptarget"));
  text += "images:\n";
  if (found.images.empty())
    text +=
        "  none: build with -fopenmp-targets or --offload-arch, or inspect the libraries that "
        "it loads\n";
  for (size_t index = 0; const Result<ImageSummary>& image : found.images)
    text += fmt::format("  image {}: {}", index++,
                        image ? as_text(*image) : image.error().message + '\n');

  text += "devices:\n";
  // Alike devices of a plugin take one line.
  const std::vector<Verdict>& verdicts = found.verdicts;
  for (size_t first = 0, last = 0; first < verdicts.size(); first = ++last) {
    const std::string outcome = as_text(verdicts[first]);
    while (last + 1 < verdicts.size() && verdicts[last + 1].device > 0 &&
           as_text(verdicts[last + 1]) == outcome)
      ++last;
    const std::optional<int> device = verdicts[first].device;
    text += fmt::format("  {}{} {}\n", verdicts[first].plugin,
                        !device ? ":"
                        : first == last
                            ? fmt::format(" device {}", *device)
                            : fmt::format(" devices {} to {}", *device, *verdicts[last].device),
                        outcome);
  }
  return text;
}

Json as_json(const Result<ImageSummary>& image) {
  if (!image)
    return {{"reason", image.error().message}};
  Json kernels = Json::array();
  for (const std::string& symbol : image->kernels)
    kernels.push_back({{"name", kernel_title(symbol)}, {"symbol", symbol}});
  return {{"target", name_of(image->target)},
          {"architecture", image->architecture},
          {"bytes", image->bytes},
          {"is_bitcode", image->is_bitcode},
          {"holds_ptx", image->holds_ptx},
          {"kernels", kernels}};
}

Json as_json(const Verdict& verdict) {
  Json json = {{"plugin", verdict.plugin}};
  if (verdict.device) {
    json["device"] = *verdict.device;
    json["architecture"] = verdict.architecture;
  }
  json["would_run"] = verdict.image.has_value();
  if (verdict.image)
    json["image"] = *verdict.image;
  else
    json["reason"] = verdict.image.error().message;
  return json;
}

Json as_json(const std::string& path, const Inspection& found) {
  Json json = {{"file", path},
               {"libomptarget", found.libomptarget ? Json(*found.libomptarget) : Json()},
               {"images", Json::array()}};
  for (const Result<ImageSummary>& image : found.images)
    json["images"].push_back(as_json(image));
  for (const Verdict& verdict : found.verdicts)
    json["devices"].push_back(as_json(verdict));
  return json;
}

}  // namespace

Result<int> inspect(const Options& options, const std::string& path, Format format, char** argv) {
  TENURE_TRY(apply_to_this_process({.software_gpus = options.software_gpus}, argv));
  const Inspection found = TENURE_TRY(inspect_file(path));
  const std::string text =
      format == Format::kJson ? format_json(as_json(path, found)) : as_text(path, found);
  std::fputs(text.c_str(), stdout);
  return 0;
}

}  // namespace tenure::tool
