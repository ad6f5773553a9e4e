#include "tools/cc/compile.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <fstream>

#include "common/base/text.h"
#include "common/jit/child_process.h"
#include "common/os/environment.h"
#include "tools/cc/cache.h"
#include "tools/cc/lost_scalars.h"
#include "tools/cc/packer.h"
#include "tools/cc/plan.h"
#include "tools/commands.h"
#include "tools/installation.h"
#include "tools/launch_environment.h"

namespace tenure::cc {
namespace {

namespace fs = std::filesystem;

fs::path runtime_sources() { return tool::library_folder() / "devicertl"; }

Result<std::vector<fs::path>> candidate_compilers(const Request& request) {
  if (request.compiler) {
    const fs::path path = locate(*request.compiler);
    if (path.empty())
      return fail("cannot find the compiler {}", *request.compiler);
    return std::vector{path};
  }
  std::vector<fs::path> paths = compilers_in_path();
  if (paths.empty())
    return fail("there is no clang in PATH\n  install clang-{}, or give --clang PATH",
                kAdvisedVersion);
  return paths;
}

Result<Compiler> examine(const fs::path& path) {
  constexpr std::string_view kBeforeVersion = "clang version ";
  const std::string banner = run_filter({path, "--version"}, {}).value_or("");
  const size_t start = banner.find(kBeforeVersion);
  if (start == std::string::npos)
    return fail("{} is not a clang", path.string());
  const auto version = std::strtol(banner.c_str() + start + kBeforeVersion.size(), nullptr, 10);
  return Compiler{path, fs::canonical(path).parent_path(), static_cast<int>(version), banner};
}

Failure refuse(const Choice& nearest) {
  std::vector<std::string> names;
  std::ranges::transform(nearest.targets, std::back_inserter(names), &Target::name);
  return fail("to compile for {}, {} lacks\n  {}", join(names, " and "),
              nearest.compiler.path.string(), join(nearest.plan.missing, "\n  "));
}

Result<fs::path> cache_folder() {
  if (const auto own = env::text("TENURE_CACHE_DIR"))
    return fs::absolute(*own) / "cc";
  if (const auto caches = env::text("XDG_CACHE_HOME"))
    return fs::absolute(*caches) / "tenure/cc";
  if (const auto home = env::text("HOME"))
    return fs::absolute(*home) / ".cache/tenure/cc";
  return fail("there is no place for the compiled device runtime: set TENURE_CACHE_DIR or HOME");
}

Result<fs::path> cached_file(const char* name, const std::string& text) {
  const auto write = [&](const fs::path& folder) -> Status {
    if (!(std::ofstream(folder / name) << text << std::flush))
      return fail("cannot write to {}", folder.string());
    if (text.starts_with("#!"))
      fs::permissions(folder / name, fs::perms::owner_exec, fs::perm_options::add);
    return {};
  };
  return TENURE_TRY(find_or_make(TENURE_TRY(cache_folder()), text, write)) / name;
}

Result<std::vector<std::string>> flags_of(const Plan& plan) {
  std::vector<std::string> flags;
  if (plan.library)
    flags = plan.library->flags_to_use(
        TENURE_TRY(plan.library->build(runtime_sources(), TENURE_TRY(cache_folder()))));
  if (plan.pins_accesses) {
    const Compiler& compiler = plan.library->compiler;
    const fs::path script =
        TENURE_TRY(cached_file(packer_name(compiler), script_for_packer(compiler)));
    flags.push_back("-B" + script.parent_path().string());
  }
  flags.insert(flags.end(), plan.flags.begin(), plan.flags.end());
  return flags;
}

/// Printed flags are used both as $(...) and through make, and only the second reads quotes. So a
/// flag that would need them goes into a file, which clang reads in its place.
Result<std::string> printable(const std::string& flag) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || std::string_view("_=,./:+-@").find(c) != std::string_view::npos;
  };
  if (std::ranges::all_of(flag, is_plain))
    return flag;
  const std::string quoted = tool::shell_quoted(flag);
  const std::string reference = "@" + TENURE_TRY(cached_file("flag", quoted)).string();
  return std::ranges::all_of(reference, is_plain) ? reference : quoted;
}

/// The link step looks for its tools in PATH. It also runs clang again, and passes few options on.
void prepare_link_step(const Compiler& compiler) {
  const std::string path = fmt::format("{}:{}:{}", compiler.path.parent_path().string(),
                                       compiler.tools.string(), env::text("PATH").value_or(""));
  setenv("PATH", path.c_str(), 1);
  const std::string edits = env::text("CCC_OVERRIDE_OPTIONS").value_or("#") +
                            " +-Wno-unknown-cuda-version +-Wno-unused-command-line-argument";
  setenv("CCC_OVERRIDE_OPTIONS", edits.c_str(), 1);
}

/// The flags that have the command's sources tell of their lost scalars. A source with a mistake
/// gives none, and the command itself will say why.
Result<std::vector<std::string>> flags_for_lost_scalars(std::vector<std::string> command) {
  std::ranges::move(flags_to_print_host_code(), std::back_inserter(command));
  const std::string header = describe_lost_scalars(run_filter(std::move(command), {}).value_or(""));
  if (header.empty())
    return {};
  const fs::path file = TENURE_TRY(cached_file("lost_scalars.h", header));
  return std::vector<std::string>{"-Xarch_host", "--include=" + file.string()};
}

}  // namespace

fs::path locate(const std::string& name) {
  const fs::path path = tool::find_program(name);
  return path.has_parent_path() && fs::exists(path) ? fs::absolute(path) : fs::path();
}

std::vector<fs::path> compilers_in_path() {
  constexpr int kNewestToLookFor = 30;
  std::vector<fs::path> paths;
  for (int version = kNewestToLookFor; Compiler{.version = version}.has(Trait::kOffloads);
       --version)
    paths.push_back(locate(fmt::format("clang-{}", version)));
  paths.insert(paths.end(), {locate("clang"), locate("amdclang")});
  std::erase(paths, fs::path());
  return paths;
}

Result<Choice> choose(const Request& request) {
  const Machine machine{[](const fs::path& path) {
                          std::error_code unreadable;
                          return fs::exists(path, unreadable);
                        },
                        locate("ptxas"), runtime_sources()};
  std::vector<std::vector<Target>> alternatives{request.targets};
  if (request.targets.empty())
    alternatives = {{*Target::named("nvidia")}, {*Target::named("amd")}};

  std::optional<Choice> nearest;
  for (const fs::path& path : TENURE_TRY(candidate_compilers(request))) {
    const Compiler compiler = TENURE_TRY(examine(path));
    for (const std::vector<Target>& targets : alternatives) {
      Choice choice{compiler, targets, make_plan(request, targets, compiler, machine)};
      if (choice.plan.missing.empty())
        return choice;
      if (!nearest || choice.plan.missing.size() < nearest->plan.missing.size())
        nearest = std::move(choice);
    }
  }
  return refuse(*nearest);
}

Result<std::vector<std::string>> command_for(const Request& request, const Choice& choice) {
  std::vector<std::string> command{choice.compiler.path};
  if (request.language == Language::kCxx)
    command.emplace_back("--driver-mode=g++");
  const auto append = [&](const std::vector<std::string>& words) {
    command.insert(command.end(), words.begin(), words.end());
  };
  if (request.has_inputs())
    append(TENURE_TRY(flags_of(choice.plan)));
  append(request.arguments);
  if (request.has_inputs())
    append(choice.plan.last_flags);
  if (request.is_for_checking && choice.plan.library && request.has_sources() &&
      request.language != Language::kFortran &&
      request.last_of({"-E", "-M", "-MM", "-###", "-fsyntax-only"}).empty())
    std::ranges::move(TENURE_TRY(flags_for_lost_scalars(command)), std::back_inserter(command));
  prepare_link_step(choice.compiler);
  return command;
}

Result<fs::path> fortran_library(const Compiler& compiler, Vendor vendor) {
  const DeviceLibrary library{compiler, {{vendor, DeviceLibrary::Form::kForFortran}}};
  return DeviceLibrary::bitcode_in(
      TENURE_TRY(library.build(runtime_sources(), TENURE_TRY(cache_folder()))),
      library.parts.front());
}

Result<int> compile(std::span<const std::string> words) {
  const Request request = TENURE_TRY(Request::parse(words, env::text));
  const Choice choice = TENURE_TRY(choose(request));
  if (!request.prints_flags)
    return tool::become(TENURE_TRY(command_for(request, choice)));
  std::vector<std::string> flags = TENURE_TRY(flags_of(choice.plan));
  flags.insert(flags.end(), choice.plan.last_flags.begin(), choice.plan.last_flags.end());
  for (std::string& flag : flags)
    flag = TENURE_TRY(printable(flag));
  return std::puts(join(flags, " ").c_str()) == EOF ? EXIT_FAILURE : EXIT_SUCCESS;
}

}  // namespace tenure::cc
