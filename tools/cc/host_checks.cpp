#include "tools/cc/host_checks.h"

#include <fmt/core.h>

#include "check/instrument/interface.h"

namespace tenure::cc {

std::vector<std::string> flags_to_instrument_host() {
  // The driver warns that AMD's GPU cannot have what is meant for the host alone. And a loop
  // with checks in it cannot be made into the vectors that `simd` asks for.
  std::vector<std::string> flags = {"-Wno-option-ignored", "-Wno-pass-failed"};
  for (const std::string& flag : std::initializer_list<std::string>{
           "-fsanitize=kernel-address", "-fsanitize-address-use-after-scope",
           fmt::format("-mllvm=-asan-mapping-offset={:#x}", check::instrument::kFlagsBegin),
           // An access that is sure to be in bounds matters too.
           "-mllvm=-asan-opt=0", "-mllvm=-asan-use-stack-safety=0",
           // These load elements that the source does not.
           "-mllvm=-enable-interleaved-mem-accesses=0", "-mllvm=-disable-vector-combine"})
    flags.insert(flags.end(), {"-Xarch_host", flag});
  return flags;
}

std::vector<std::string> flags_to_instrument_gccs_host() {
  return {"-fsanitize=kernel-address",
          fmt::format("-fasan-shadow-offset={:#x}", check::instrument::kFlagsBegin),
          "--param=asan-instrumentation-with-call-threshold=1000000", "--param=asan-stack=1",
          // Otherwise GCC passes over each access to a local variable by its name.
          "-fsanitize-address-use-after-scope", "--param=asan-globals=1",
          "-foffload-options=nvptx-none=-fno-sanitize=all"};
}

std::vector<std::string> flags_to_link_host_checks(const std::filesystem::path& libraries,
                                                   Language language) {
  // This name takes the archive's main object, wherever the archive stands in the command.
  std::string options = "-Wl,--undefined=tenure_start_host_code";
  const auto wrap = [&](std::span<const char* const> functions) {
    for (const char* const function : functions)
      options += fmt::format(",--wrap={}", function);
  };
  wrap(check::instrument::kWrapped);
  if (language == Language::kFortran)
    wrap(check::instrument::kWrappedForFortran);
  return {options, "-Xlinker", libraries / "libtenure_host_code.a"};
}

}  // namespace tenure::cc
