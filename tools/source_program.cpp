#include "tools/source_program.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <fstream>

#include "common/base/fortran_names.h"
#include "common/base/text.h"
#include "common/os/messages.h"
#include "tools/cc/compile.h"
#include "tools/commands.h"
#include "tools/cuda_toolkit.h"
#include "tools/fc/compile.h"

namespace tenure::tool {
namespace {

namespace fs = std::filesystem;

constexpr std::array kCxxExtensions = {".cpp", ".cc", ".cxx", ".c++"};

bool has_extension_among(const fs::path& path, const auto& extensions) {
  return std::ranges::count(extensions, to_lower(path.extension().string())) != 0;
}

std::vector<std::string> words_for_c(const fs::path& source) {
  const bool is_c = source.extension() == ".c";
  return {is_c ? "cc" : "c++", "-x", is_c ? "c" : "c++", source, "-x", "none", "-lm"};
}

/// A program with no `target` construct gets the flag for OpenACC or `do concurrent`, if it has
/// those.
std::vector<std::string> words_for_fortran(const fs::path& source, const fs::path& modules) {
  std::ifstream file(source);
  std::string text = to_lower(std::string(std::istreambuf_iterator(file), {}));
  std::erase(text, ' ');
  const auto has = [&](const char* part) { return text.find(part) != std::string::npos; };
  std::vector<std::string> words{"fc", source, "-J", modules};
  if (has("$omptarget"))
    return words;
  if (has("$acc"))
    words.emplace_back("-fopenacc");
  else if (has("doconcurrent"))
    words.emplace_back("-fdo-concurrent-to-openmp=device");
  return words;
}

}  // namespace

bool is_source_file(const fs::path& path) {
  return has_extension_among(path, std::array{".c", ".cu"}) ||
         has_extension_among(path, kCxxExtensions) || is_fortran_file(path.native());
}

std::string how_to_build(const fs::path& source) {
  if (has_extension_among(source, std::array{".cu"}))
    return "with `nvcc -arch=sm_80 -cudart shared -lineinfo -g`";
  return fmt::format("with `tenure {} --check`",
                     is_fortran_file(source.native()) ? "fc" : words_for_c(source).front());
}

Result<Ending> SourceProgram::build(const fs::path& source,
                                    const std::optional<std::string>& targets) {
  if (!fs::is_regular_file(source))
    return fail("there is no file {}", source.string());
  folder_ = TENURE_TRY(make_temporary_folder());
  program_ = *folder_ / source.stem();

  if (has_extension_among(source, std::array{".cu"})) {
    const std::vector<std::string> command = TENURE_TRY(nvcc_command(source, program_, targets));
    return supervise([&] { return become(command); }, -1, [] {});
  }
  const bool is_fortran = is_fortran_file(source.native());
  std::vector<std::string> words =
      is_fortran ? words_for_fortran(source, *folder_) : words_for_c(source);
  words.insert(words.end(), {"--check", "-o", program_});
  if (!is_fortran)
    std::ranges::copy(options_for_cuda_calls(), std::back_inserter(words));
  if (targets)
    words.insert(words.end(), {"--for", *targets});
  const auto become_compiler = [&] {
    const Result<int> status = is_fortran ? fc::compile(words) : cc::compile(words);
    if (!status)
      print_error(status.error().message);
    return status.value_or(EXIT_FAILURE);
  };
  return supervise(become_compiler, -1, [] {});
}

}  // namespace tenure::tool
