#include "tools/check.h"

#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <cstring>

#include "check/report/channel.h"
#include "check/report/files.h"
#include "check/report/filter.h"
#include "check/report/outcome.h"
#include "common/base/text.h"
#include "common/os/environment.h"
#include "common/os/messages.h"
#include "tools/commands.h"
#include "tools/device_choice.h"
#include "tools/embedded_images.h"
#include "tools/installation.h"
#include "tools/launch_environment.h"
#include "tools/mix_ups.h"
#include "tools/output_files.h"
#include "tools/source_program.h"
#include "tools/supervisor.h"

namespace tenure::tool {
namespace {

namespace fs = std::filesystem;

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

std::string why_nothing_was_offloaded(const Options& options, const fs::path& program) {
  if (to_lower(trim(env::text("OMP_TARGET_OFFLOAD").value_or(""))) == "disabled")
    return "OMP_TARGET_OFFLOAD is disabled";
  const Result<Pages> file = map_file(program.c_str());
  if (file && architecture_for_cuda(file->get()))
    return fmt::format("{} has CUDA kernels, but launched none", program.string());
  if (!file || find_embedded_images(file->get()).empty())
    return fmt::format(
        "{} holds no device code that clang made, and nothing that it loaded or started used a "
        "device. "
        "If it should have, build it with `tenure cc`",
        program.string());
  if (options.stock && options.software_gpus.empty())
    return "LLVM's own plugin for the host, which --stock keeps, cannot be checked";
  return fmt::format(
      "{} has device code, but reached no construct or ran them all on the host. "
      "OMP_TARGET_OFFLOAD=mandatory shows if no device takes its code",
      program.string());
}

Result<Ending> run_and_gather(const Options& options, const fs::path& program,
                              const std::vector<std::string>& command) {
  const Collector collector = TENURE_TRY(Collector::open());
  // This may itself be a part of a checked run, as one of its tests.
  const std::optional<std::string> outer_collector = env::text(kCollectorVariable);
  apply({{kCollectorVariable, collector.name()}});
  Outcome outcome(program);
  const auto gather = [&] {
    while (const std::optional<Collector::Message> message = collector.receive()) {
      outcome.add(message->process, message->part);
      if (outer_collector)
        send_to_collector(*outer_collector, message->part);
    }
  };

  Ending ending =
      TENURE_TRY(supervise([&] { return become(command); }, collector.descriptor(), gather));
  if (!ending.has_started)
    return ending;
  Tally last_word;
  last_word.is_interrupted = ending.signal == SIGINT || ending.signal == SIGTERM;
  outcome.add(ending.process, last_word);
  if (ending.signal != 0)
    print_note(fmt::format("the run was cut short by a signal: {}", strsignal(ending.signal)));
  ending.status = outcome.conclude(ending.status, why_nothing_was_offloaded(options, program));
  return ending;
}

Result<Ending> check_program(Options options, const CheckOptions& checks,
                             const std::vector<std::string>& command) {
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
  if (checks.finds_nans)
    changes["TENURE_NAN"] = "on";
  if (checks.shows_excused)
    changes["TENURE_SHOW_EXCUSED"] = "on";
  if (checks.allows_nothing)
    changes["TENURE_ALLOW_NOTHING"] = "on";
  const bool is_chosen = !options.software_gpus.empty();
  if (TENURE_TRY(choose_devices(options, changes, program)) == DeviceChoice::kHostOnly)
    print_note(fmt::format(
        "{} has no image for {} GPU, so only overruns, use after free and wrong frees are looked "
        "for, not races, uninitialized or stale data, or lost results. For those, build it with "
        "`tenure cc --for nvidia` or `--for amd`",
        program.string(), is_chosen ? "that" : "a"));
  options.check = true;
  TENURE_TRY(
      start_findings("TENURE_FINDINGS", checks.findings, FindingFormat::kJsonLines, program));
  TENURE_TRY(start_findings("TENURE_SARIF", checks.sarif, FindingFormat::kSarif, program));

  // Kokkos then tells the checker the labels of its views.
  if (!options.stock)
    set_unless_given(changes, "KOKKOS_TOOLS_LIBS", library_folder() / "libtenure_host_checks.so");
  // LLVM's runtime must not hide frees in a pool.
  if (options.stock)
    set_unless_given(changes, "LIBOMPTARGET_MEMORY_MANAGER_THRESHOLD", "0");
  warn_of_gccs_runtime(options, program);
  apply(changes);
  apply(TENURE_TRY(launch_environment(options, program)));
  return run_and_gather(options, program, command);
}

Result<Ending> check_source(const Options& options, const CheckOptions& checks,
                            std::vector<std::string> command) {
  std::optional<std::string> targets = checks.targets;
  if (!targets && options.software_gpus.size() == 1)
    targets = options.software_gpus.contains(SoftwareGpu::kAmd) ? "amd" : "nvidia";
  SourceProgram program;
  const Ending compiler = TENURE_TRY(program.build(command.front(), targets));
  if (compiler.signal != 0)
    return compiler;
  if (compiler.status != 0)
    return fail(
        "{} could not be built, so nothing was checked\n  try: if it needs other files or compiler "
        "flags, build it {}, and then run `tenure check -- ./PROGRAM`",
        command.front(), how_to_build(command.front()));
  command.front() = program.path();
  return check_program(options, checks, command);
}

}  // namespace

Result<int> check(const Options& options, const CheckOptions& checks,
                  std::vector<std::string> command) {
  const bool is_source = is_source_file(command.front());
  if (checks.targets && !is_source)
    return fail("--for goes with a source file; for a program, --sim chooses the GPU");
  TENURE_TRY(start_page(options, command.front(), /*has_findings=*/true));
  const Ending ending = TENURE_TRY(is_source ? check_source(options, checks, std::move(command))
                                             : check_program(options, checks, command));
  if (ending.signal != 0)
    end_by_signal(ending.signal);
  return ending.status;
}

}  // namespace tenure::tool
