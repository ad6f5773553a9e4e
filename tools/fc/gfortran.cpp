#include "tools/fc/gfortran.h"

#include <fstream>

#include "common/base/text.h"
#include "common/jit/child_process.h"
#include "tools/cc/host_checks.h"
#include "tools/commands.h"
#include "tools/fc/job.h"
#include "tools/fc/procedure.h"
#include "tools/installation.h"
#include "tools/supervisor.h"
#include "tools/temporary_folder.h"

namespace tenure::fc {

namespace fs = std::filesystem;

Result<GfortranFlags> GfortranFlags::plan(const fs::path& gfortran, const cc::Request& request) {
  if (request.targets.size() > 1 ||
      (!request.targets.empty() && request.targets.front().vendor != cc::Vendor::kNvidia))
    return fail("with gfortran, `tenure fc` builds for one NVIDIA GPU: other devices need flang");
  const std::string version(trim(TENURE_TRY(run_filter({gfortran, "-dumpversion"}, {}))));
  constexpr int kOldest = 12;
  if (std::strtol(version.c_str(), nullptr, 10) < kOldest)
    return fail("{} is gfortran {}, and `tenure fc` needs {} or later", gfortran.string(), version,
                kOldest);
  const std::string offloader(
      trim(TENURE_TRY(run_filter({gfortran, "-print-file-name=accel/nvptx-none/mkoffload"}, {}))));
  if (!offloader.starts_with('/'))
    return fail(
        "to compile for nvidia, {} lacks\n  its offload compiler: install gcc-{}-offload-nvptx",
        gfortran.string(), version.substr(0, version.find('.')));

  // The driver compiles PTX for its own GPU, so the newest architecture that GCC knows will do.
  int wanted = 80;
  if (!request.targets.empty())
    wanted = static_cast<int>(
        std::strtol(request.targets.front().architecture.c_str() + 3, nullptr, 10));
  const int known = wanted >= 80   ? 80
                    : wanted >= 75 ? 75
                    : wanted >= 70 ? 70
                    : wanted >= 53 ? 53
                                   : 35;
  GfortranFlags flags;
  // GCC's assembler would check the PTX with any ptxas in PATH, which may not know that version.
  flags.first = {"-g",
                 "-foffload=nvptx-none",
                 fmt::format("-foffload-options=nvptx-none=-misa=sm_{}", known),
                 "-foffload-options=nvptx-none=-Wa,--no-verify",
                 "-foffload-options=nvptx-none=-lgfortran",
                 "-foffload-options=nvptx-none=-lm",
                 "-foffload-options=nvptx-none=-latomic",
                 "-fno-stack-protector",
                 "-fcf-protection=none"};
  if (request.last_of({"-fopenacc"}).empty())
    flags.first.emplace_back("-fopenmp");
  // Its table of regions is not position-independent.
  if (request.last_of({"-shared", "-pie"}).empty())
    flags.first.emplace_back("-no-pie");
  if (!request.is_for_checking)
    return flags;
  // Unoptimised, the device's code is many times slower to check. But a store must stay in its
  // statement, which names the variable.
  flags.first.emplace_back("-O1");
  flags.last = cc::flags_to_instrument_gccs_host();
  flags.last.insert(flags.last.end(), {"-fno-move-loop-stores", "-fno-tree-sink"});
  // GCC 12 would drop the addresses that it passes to an OpenACC region with no effect, and crash.
  flags.last.emplace_back("-fno-tree-dse");
  // GCC makes up a value for an unset scalar, so that only GCC itself can tell of its use.
  flags.first.emplace_back("-foffload-options=nvptx-none=-Wuninitialized");
  flags.first.emplace_back("-foffload-options=nvptx-none=-Wmaybe-uninitialized");
  std::ranges::move(cc::flags_to_link_host_checks(tool::library_folder(), request.language),
                    std::back_inserter(flags.last));
  // CMake reads the command of a link, and must find the linker at its start.
  if (request.prints_flags || request.has_sources())
    flags.last.insert(
        flags.last.end(),
        {"-wrapper", fmt::format("{},fc,{}", fs::read_symlink("/proc/self/exe").string(), kStep)});
  return flags;
}

Result<int> run_gfortran_step(Words words) {
  if (fs::path(words.front()).filename() != "f951")
    return tool::become(std::move(words));
  const tool::TemporaryFolder folder = TENURE_TRY(tool::make_temporary_folder());
  const fs::path original = *folder / "original";
  const fs::path gimple = *folder / "gimple";
  Job compiler{std::move(words)};
  compiler.add({"-fdump-tree-original-lineno=" + original.string(),
                "-fdump-tree-gimple-lineno=" + gimple.string()});
  const tool::Ending ending =
      TENURE_TRY(tool::supervise([&] { return tool::become(compiler.words); }, -1, [] {}));
  // A file with no procedure has no dumps.
  if (ending.status != 0 || !fs::exists(original) || !fs::exists(gimple))
    return ending.status;

  const std::vector<cc::ScalarNote> notes =
      find_lost_scalars_in_gimple(TENURE_TRY(read_text(original)), TENURE_TRY(read_text(gimple)));
  const std::string output = compiler.value_of("-o");
  std::ofstream assembly(output == "-" ? "/dev/stdout" : output, std::ios::app);
  if (!(assembly << cc::as_assembly(notes, "\"") << '\n' << std::flush))
    return fail("cannot write {}", output);
  return EXIT_SUCCESS;
}

}  // namespace tenure::fc
