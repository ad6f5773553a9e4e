#include "tools/source_program.h"

#include <algorithm>
#include <array>
#include <cstdlib>

#include "common/base/text.h"
#include "common/os/messages.h"
#include "common/ownership/system.h"
#include "tools/cc/compile.h"
#include "tools/commands.h"
#include "tools/cuda_toolkit.h"

namespace tenure::tool {
namespace {

namespace fs = std::filesystem;

constexpr std::array kCxxExtensions = {".cpp", ".cc", ".cxx", ".c++"};
constexpr std::array kUnbuiltExtensions = {".f", ".f90", ".f95", ".f03", ".f08"};

bool has_extension_among(const fs::path& path, const auto& extensions) {
  return std::ranges::count(extensions, to_lower(path.extension().string())) != 0;
}

}  // namespace

bool is_source_file(const fs::path& path) {
  return has_extension_among(path, std::array{".c", ".cu"}) ||
         has_extension_among(path, kCxxExtensions) || has_extension_among(path, kUnbuiltExtensions);
}

SourceProgram::~SourceProgram() {
  std::error_code ignored;
  if (!program_.empty())
    fs::remove_all(program_.parent_path(), ignored);
}

Result<Ending> SourceProgram::build(const fs::path& source,
                                    const std::optional<std::string>& targets) {
  if (has_extension_among(source, kUnbuiltExtensions))
    return fail(
        "only C, C++ and CUDA can be built here: compile {} yourself, and check the program",
        source.string());
  if (!fs::is_regular_file(source))
    return fail("there is no file {}", source.string());
  std::string folder = fs::temp_directory_path() / "tenure-XXXXXX";
  if (mkdtemp(folder.data()) == nullptr)
    return fail_with_errno("making a temporary folder");
  program_ = folder / source.stem();

  if (has_extension_among(source, std::array{".cu"})) {
    const std::vector<std::string> command = TENURE_TRY(nvcc_command(source, program_, targets));
    return supervise([&] { return become(command); }, -1, [] {});
  }
  const bool is_c = source.extension() == ".c";
  std::vector<std::string> words = {is_c ? "cc" : "c++",
                                    "--check",
                                    "-O1",
                                    "-x",
                                    is_c ? "c" : "c++",
                                    source,
                                    "-x",
                                    "none",
                                    "-lm",
                                    "-o",
                                    program_};
  std::ranges::copy(options_for_cuda_calls(), std::back_inserter(words));
  if (targets)
    words.insert(words.end(), {"--for", *targets});
  const auto become_compiler = [&] {
    const Result<int> status = cc::compile(words);
    if (!status)
      print_error(status.error().message);
    return status.value_or(EXIT_FAILURE);
  };
  return supervise(become_compiler, -1, [] {});
}

}  // namespace tenure::tool
