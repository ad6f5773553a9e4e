#include "tools/fc/compile.h"

#include <cstdio>
#include <set>

#include "common/base/text.h"
#include "common/jit/child_process.h"
#include "common/os/environment.h"
#include "common/os/messages.h"
#include "tools/commands.h"
#include "tools/fc/cuda_fortran.h"
#include "tools/fc/flang.h"
#include "tools/fc/gfortran.h"
#include "tools/supervisor.h"
#include "tools/temporary_folder.h"

namespace tenure::fc {
namespace {

namespace fs = std::filesystem;

/// Builds, and gives the exit status.
using Build = std::function<Result<int>()>;

template <class Compiler>
Result<int> build_with(const Compiler& flang) {
  tool::TemporaryFolder folder = TENURE_TRY(tool::make_temporary_folder());
  const auto build = [&] {
    const Result<int> status = flang.build(*folder);
    if (!status)
      print_error(status.error().message);
    // To return would say that nothing could be started.
    _exit(status.value_or(EXIT_FAILURE));
    return 0;
  };
  const tool::Ending ending = TENURE_TRY(tool::supervise(build, -1, [] {}));
  folder.reset();
  if (ending.signal != 0)
    tool::end_by_signal(ending.signal);
  return ending.status;
}

Result<int> build_with(const fs::path& gfortran, GfortranFlags flags, const cc::Request& request) {
  Words& words = flags.first;
  if (!request.prints_flags && !request.has_inputs())
    flags = {};
  if (!request.prints_flags)
    words.insert(words.end(), request.arguments.begin(), request.arguments.end());
  words.insert(words.end(), flags.last.begin(), flags.last.end());
  if (request.prints_flags)
    return std::puts(join(words, " ").c_str()) == EOF ? EXIT_FAILURE : EXIT_SUCCESS;
  words.insert(words.begin(), gfortran);
  return tool::become(std::move(words));
}

Result<Build> prepare(const fs::path& compiler, const cc::Request& request) {
  constexpr std::string_view kBeforeVersion = " version ";
  const std::string banner = run_filter({compiler, "--version"}, {}).value_or("");
  const bool is_gfortran = banner.starts_with("GNU Fortran");
  if (is_gfortran && CudaFortran::is_asked_for(request))
    return fail("gfortran has no CUDA Fortran: that needs flang-{}", kFlangVersion);
  if (is_gfortran)
    return [=, flags = TENURE_TRY(GfortranFlags::plan(compiler, request))] {
      return build_with(compiler, flags, request);
    };
  const size_t version = banner.find(kBeforeVersion, banner.find("flang"));
  if (version == std::string::npos)
    return fail("{} is neither flang nor gfortran", compiler.string());
  // An older one runs some loops once too often, and each has its own calls to its runtime.
  if (const auto number = std::strtol(&banner[version + kBeforeVersion.size()], nullptr, 10);
      number != kFlangVersion)
    return fail("{} is flang {}, and `tenure fc` needs {}: install flang-{}", compiler.string(),
                number, kFlangVersion, kFlangVersion);
  if (CudaFortran::is_asked_for(request))
    return
        [flang = TENURE_TRY(CudaFortran::prepare(compiler, request))] { return build_with(flang); };
  return [flang = TENURE_TRY(Flang::prepare(compiler, request))] { return build_with(flang); };
}

/// With no --compiler, the first that lacks nothing. If all lack something, each says what.
Result<Build> choose_compiler(const cc::Request& request) {
  if (request.fortran_compiler) {
    const fs::path path = cc::locate(*request.fortran_compiler);
    if (path.empty())
      return fail("cannot find the compiler {}", *request.fortran_compiler);
    return prepare(path, request);
  }
  Words reasons;
  for (const fs::path& path : compilers_in_path()) {
    Result<Build> build = prepare(path, request);
    if (build)
      return build;
    reasons.push_back(build.error().message);
  }
  if (reasons.empty())
    return fail(
        "there is no Fortran compiler in PATH\n  install flang-{} or gfortran, or give --compiler "
        "PATH",
        kFlangVersion);
  return fail("{}", join(reasons, "\nand "));
}

}  // namespace

std::vector<fs::path> compilers_in_path() {
  Words names{fmt::format("flang-{}", kFlangVersion), "flang", "gfortran"};
  for (int version = 20; version >= 12; --version)
    names.push_back(fmt::format("gfortran-{}", version));
  std::vector<fs::path> paths;
  std::set<fs::path> files;
  for (const std::string& name : names)
    if (const fs::path path = cc::locate(name);
        !path.empty() && files.insert(fs::canonical(path)).second)
      paths.push_back(path);
  return paths;
}

Status can_build(const cc::Request& request) {
  TENURE_TRY(choose_compiler(request));
  return {};
}

Result<int> compile(std::span<const std::string> words) {
  if (words.size() > 2 && words[1] == kStep)
    return run_gfortran_step({words.begin() + 2, words.end()});
  const cc::Request request = TENURE_TRY(cc::Request::parse(words, env::text));
  return TENURE_TRY(choose_compiler(request))();
}

}  // namespace tenure::fc
