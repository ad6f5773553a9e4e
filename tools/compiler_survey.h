#pragma once

// What this machine's compilers can build. It asks the code that chooses a compiler for a real
// build, so the two cannot disagree.

#include <string>
#include <vector>

namespace tenure::tool {

/// A purpose is host, nvidia, amd, or checking, which is a checking build for either GPU.
struct CompilerSurvey {
  struct Lack {
    /// The missing piece, and how to get it.
    std::string reason;
    std::vector<std::string> purposes;
  };

  std::string path;
  std::vector<std::string> builds_for;
  std::vector<Lack> lacks;
};

struct LanguageSurvey {
  std::string name;
  std::string how_to_get_one;
  /// The one that a variable has chosen, and then the others in the order in which they are tried.
  std::vector<CompilerSurvey> compilers;
};

std::vector<LanguageSurvey> survey_compilers();

}  // namespace tenure::tool
