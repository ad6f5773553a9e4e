#include "tools/fc/gfortran.h"

#include "common/base/text.h"
#include "common/jit/child_process.h"
#include "tools/cc/host_checks.h"
#include "tools/installation.h"

namespace tenure::fc {

Result<GfortranFlags> GfortranFlags::plan(const std::filesystem::path& gfortran,
                                          const cc::Request& request) {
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
  if (request.is_for_checking)
    for (const Words& more : {cc::flags_to_instrument_gccs_host(),
                              cc::flags_to_link_host_checks(tool::library_folder()),
                              cc::flags_to_link_fortran_checks(tool::library_folder())})
      flags.last.insert(flags.last.end(), more.begin(), more.end());
  return flags;
}

}  // namespace tenure::fc
