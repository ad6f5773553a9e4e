#include "tools/compiler_survey.h"

#include <algorithm>
#include <set>

#include "common/base/text.h"
#include "common/os/environment.h"
#include "tools/cc/compile.h"
#include "tools/cuda_toolkit.h"
#include "tools/fc/compile.h"
#include "tools/fc/flang.h"

namespace tenure::tool {
namespace {

namespace fs = std::filesystem;

Status try_purpose(cc::Language language, const std::string& compiler, const std::string& purpose) {
  const bool is_fortran = language == cc::Language::kFortran;
  const std::vector<std::string> words = {
      is_fortran ? "fc" : "cc", is_fortran ? "--compiler" : "--clang", compiler,
      purpose == "checking" ? "--check" : "--for=" + purpose, is_fortran ? "any.f90" : "any.c"};
  const cc::Request request = TENURE_TRY(cc::Request::parse(words, env::text));
  if (is_fortran)
    return fc::can_build(request);
  TENURE_TRY(cc::choose(request));
  return {};
}

CompilerSurvey survey(cc::Language language, const std::string& path) {
  CompilerSurvey compiler{path};
  for (const char* const purpose : {"host", "nvidia", "amd", "checking"}) {
    const Status tried = try_purpose(language, path, purpose);
    if (tried) {
      compiler.builds_for.emplace_back(purpose);
      continue;
    }
    // A refusal of several lines has a heading, and then a line for each missing piece.
    const std::vector<std::string_view> lines = split(tried.error().message, "\n");
    for (const std::string_view line : std::span(lines).subspan(lines.size() > 1 ? 1 : 0)) {
      auto lack = std::ranges::find(compiler.lacks, trim(line), &CompilerSurvey::Lack::reason);
      if (lack == compiler.lacks.end())
        lack = compiler.lacks.insert(lack, {std::string(trim(line))});
      lack->purposes.emplace_back(purpose);
    }
  }
  return compiler;
}

std::vector<CompilerSurvey> survey_each(cc::Language language, const char* variable,
                                        const std::vector<fs::path>& in_path) {
  std::vector<CompilerSurvey> compilers;
  if (const std::optional<std::string> chosen = env::text(variable))
    compilers.push_back(survey(language, *chosen));
  // `clang` is most often a link to one of the others.
  std::set<fs::path> files;
  for (const fs::path& path : in_path)
    if (files.insert(fs::canonical(path)).second && env::text(variable) != path.string())
      compilers.push_back(survey(language, path));
  return compilers;
}

}  // namespace

std::vector<LanguageSurvey> survey_compilers() {
  std::vector<CompilerSurvey> nvcc;
  if (const std::optional<fs::path> toolkit = find_toolkit())
    nvcc.push_back({*toolkit / "bin/nvcc", {"nvidia", "checking"}});
  return {{"C and C++", fmt::format("install clang-{}", cc::kAdvisedVersion),
           survey_each(cc::Language::kC, "TENURE_CLANG", cc::compilers_in_path())},
          {"Fortran", fmt::format("install flang-{} or gfortran", fc::kFlangVersion),
           survey_each(cc::Language::kFortran, "TENURE_FC", fc::compilers_in_path())},
          {"CUDA", "install NVIDIA's CUDA toolkit, or set CUDA_PATH", nvcc}};
}

}  // namespace tenure::tool
