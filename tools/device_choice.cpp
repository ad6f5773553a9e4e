#include "tools/device_choice.h"

#include "tools/embedded_images.h"

namespace tenure::tool {

namespace fs = std::filesystem;

Result<DeviceChoice> choose_devices(Options& options, EnvironmentChanges& changes,
                                    const fs::path& program) {
  const Result<Pages> file = map_file(program.c_str());
  bool has_host_image = false;
  bool lacks_ptx = false;
  bool has_gpu = false;
  const bool is_chosen = !options.software_gpus.empty();
  for (const Result<Image>& image : find_embedded_images(file ? Bytes(file->get()) : Bytes())) {
    if (!image)
      continue;
    const bool is_nvidia = image->target() == Target::kNvidia;
    const SoftwareGpu gpu = is_nvidia ? SoftwareGpu::kNvidia : SoftwareGpu::kAmd;
    if (image->target() == Target::kHost) {
      has_host_image = true;
    } else if (is_nvidia && image->elf() != nullptr && !holds_ptx(*image) &&
               !kernel_symbols(*image).empty()) {
      lacks_ptx = true;
    } else if (is_chosen ? options.software_gpus.contains(gpu) : !has_gpu) {
      has_gpu = true;
      options.software_gpus.insert(gpu);
      if (!image->architecture().empty())
        set_unless_given(changes, is_nvidia ? "TENURE_SIM_NVIDIA_ARCH" : "TENURE_SIM_AMD_ARCH",
                         image->architecture());
    }
  }
  // PTX for an older GPU runs on the usual one.
  constexpr uint32_t kUsualArchitecture = 80;
  if (const auto needed = architecture_for_cuda(file ? Bytes(file->get()) : Bytes());
      needed && !lacks_ptx) {
    has_gpu = true;
    options.software_gpus.insert(SoftwareGpu::kNvidia);
    set_unless_given(changes, "TENURE_SIM_NVIDIA_ARCH",
                     fmt::format("sm_{}", std::max(*needed, kUsualArchitecture)));
  }

  if (has_gpu) {
    // With host devices, a region might run on the host's image, where little can be checked.
    set_unless_given(changes, "TENURE_HOST_DEVICES", "0");
    if (requires_unified_memory(file->get()))
      for (const char* const name : {"TENURE_SIM_UNIFIED_MEMORY", "HSA_XNACK"})
        set_unless_given(changes, name, "1");
  } else if (lacks_ptx) {
    return fail(
        "the NVIDIA image of {} holds no PTX, which is what the software GPU runs: build it with "
        "`tenure cc`, or add -gline-tables-only",
        program.string());
  } else if (has_host_image) {
    return DeviceChoice::kHostOnly;
  } else if (!is_chosen) {
    // A script, or a program whose images are in its libraries or are not clang's.
    options.software_gpus = {SoftwareGpu::kNvidia, SoftwareGpu::kAmd};
  }
  return DeviceChoice::kSoftwareGpu;
}

}  // namespace tenure::tool
