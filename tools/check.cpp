#include "tools/check.h"

#include <unistd.h>

#include <cstdlib>

#include "check/report/files.h"
#include "check/report/filter.h"
#include "common/base/text.h"
#include "common/os/environment.h"
#include "common/os/messages.h"
#include "tools/commands.h"
#include "tools/embedded_images.h"
#include "tools/launch_environment.h"

namespace tenure::tool {
namespace {

namespace fs = std::filesystem;

void set_unless_given(EnvironmentChanges& changes, const char* name, const std::string& value) {
  if (!env::text(name))
    changes.try_emplace(name, value);
}

Status pass_kinds(EnvironmentChanges& changes, const char* option, const char* variable,
                  const std::vector<std::string>& typed) {
  const std::string kinds = typed.empty() ? env::text(variable).value_or("") : join(typed, ",");
  if (typed.empty() && trim(kinds).empty())
    return {};
  if (const Result<FindingKinds> parsed = parse_finding_kinds(kinds); !parsed)
    return fail(parsed.error(), "{}", typed.empty() ? variable : option);
  changes[variable] = kinds;
  return {};
}

/// The file starts without findings, and the processes of the run add theirs.
Status start_file(EnvironmentChanges& changes, const char* variable,
                  const std::optional<std::string>& typed, FindingFormat format,
                  const fs::path& program) {
  const std::optional<std::string> given = typed ? typed : env::text(variable);
  if (!given)
    return {};
  std::string path = TENURE_TRY(output_path(*given));
  changes[variable] = path;
  for (size_t at = 0; (at = path.find("%p", at)) != std::string::npos;)
    path.replace(at, 2, std::to_string(getpid()));
  std::error_code ignored;
  if (fs::equivalent(path, program, ignored))
    return fail("cannot write {}: it is the program", *given);
  if (fs::is_other(path))
    return {};
  if (fs::exists(path) && mpi_rank().value_or(0) == 0)
    fs::resize_file(path, 0);
  return add_findings(path, format, {});
}

/// Chooses the devices from the images, where the user has not.
Status choose_devices(Options& options, EnvironmentChanges& changes, const fs::path& program) {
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

  if (has_gpu) {
    // Or a region might go to the host's image, where little can be checked.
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
    print_note(fmt::format(
        "{} has no image for {} GPU, so only overruns, use after free and wrong frees are looked "
        "for, not races, uninitialized or stale data, or lost results. For those, build it with "
        "`tenure cc --for nvidia` or `--for amd`",
        program.string(), is_chosen ? "that" : "a"));
  } else if (!is_chosen) {
    // A script, or a program whose images are in its libraries or are not clang's.
    options.software_gpus = {SoftwareGpu::kNvidia, SoftwareGpu::kAmd};
  }
  options.check = true;
  return {};
}

}  // namespace

Result<int> check(Options options, const CheckOptions& checks, std::vector<std::string> command) {
  const fs::path program = find_program(command.front());
  EnvironmentChanges changes = {{"TENURE_CHECKS", "on"}};
  TENURE_TRY(pass_kinds(changes, "--only", "TENURE_ONLY", checks.only));
  TENURE_TRY(pass_kinds(changes, "--skip", "TENURE_SKIP", checks.skip));
  if (const auto path = checks.suppress ? checks.suppress : env::text("TENURE_SUPPRESS")) {
    TENURE_TRY(Suppressions::read(*path));
    changes["TENURE_SUPPRESS"] = fs::absolute(*path);
  }
  if (checks.is_strict)
    changes["TENURE_STRICT"] = "on";
  TENURE_TRY(choose_devices(options, changes, program));
  TENURE_TRY(
      start_file(changes, "TENURE_FINDINGS", checks.findings, FindingFormat::kJsonLines, program));
  TENURE_TRY(start_file(changes, "TENURE_SARIF", checks.sarif, FindingFormat::kSarif, program));

  // Only Tenure's runtime tells of names and maps. Any other must not hide frees in a pool.
  if (!options.stock && !options.runtime)
    options.runtime = Runtime::kTenure;
  if (options.stock)
    set_unless_given(changes, "LIBOMPTARGET_MEMORY_MANAGER_THRESHOLD", "0");
  apply(changes);
  return run(options, std::move(command));
}

}  // namespace tenure::tool
