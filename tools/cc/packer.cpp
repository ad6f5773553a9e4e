#include "tools/cc/packer.h"

#include <fstream>

#include "common/base/substrings.h"
#include "common/jit/child_process.h"
#include "tools/cc/local_bounds.h"
#include "tools/cc/optimiser_terms.h"
#include "tools/cc/own_variables.h"
#include "tools/cc/pins.h"
#include "tools/cc/target.h"
#include "tools/commands.h"
#include "tools/launch_environment.h"

namespace tenure::cc {
namespace {

/// Without LTO, the packer gets machine code, which stays unoptimised.
bool is_bitcode(const std::string& file) {
  std::string magic(2, ' ');
  std::ifstream(file, std::ios::binary).read(magic.data(), std::ssize(magic));
  return magic == "BC";
}

/// `image` is the packer's option, as in "--image=file=a.o,triple=T,arch=sm_80,kind=openmp".
Status optimise_in_place(const std::string& clang, std::string_view image) {
  const std::string file(between(image, "--image=file=", ",triple="));
  const std::string triple(between(image, ",triple=", ","));
  if (!is_bitcode(file) || TENURE_TRY(Target::of_triple(triple)).vendor == Vendor::kHost)
    return {};
  const auto run = [&](std::vector<std::string> words, std::string_view input) {
    words.insert(words.begin(),
                 {clang, "-cc1", "-triple", triple, "-target-cpu",
                  std::string(between(between(image, ",arch=", ","), "", ":")), "-w", "-x", "ir"});
    return run_filter(std::move(words), std::as_bytes(std::span(input)));
  };
  const std::string ir =
      TENURE_TRY(run({"-disable-llvm-passes", "-emit-llvm", file, "-o", "-"}, {}));
  const std::string pinned = pin_accesses(set_optimiser_terms(prepare_own_variables(ir)));
  const auto optimise = [&](std::vector<std::string> words, std::string_view input) {
    words.insert(words.end(), {"-O2", "-flto=full", "-"});
    for (const char* const option : kRestraints)
      words.insert(words.end(), {"-mllvm", option});
    return run(std::move(words), input);
  };
  // Once calls have been inlined, most accesses to a local variable are in its own function.
  const std::optional<std::string> marked = mark_local_arrays(pinned);
  const std::string tested =
      marked ? test_local_bounds(TENURE_TRY(optimise({"-emit-llvm", "-o", "-"}, *marked))) : pinned;
  TENURE_TRY(optimise({"-emit-llvm-bc", "-o", file}, tested));
  return {};
}

}  // namespace

const char* packer_name(const Compiler& compiler) {
  return compiler.has(Trait::kPacksWithLlvmTool) ? "llvm-offload-binary" : "clang-offload-packager";
}

std::string script_for_packer(const Compiler& compiler) {
  return fmt::format("#!/bin/sh\nexec {} {} {} {} \"$@\"\n",
                     tool::shell_quoted(std::filesystem::read_symlink("/proc/self/exe").string()),
                     kPackCommand, tool::shell_quoted(compiler.path.string()),
                     tool::shell_quoted((compiler.tools / packer_name(compiler)).string()));
}

Result<int> pack_for_checking(std::span<const std::string> words) {
  if (words.size() < 3)
    return fail("{} is only for the compiler to call", kPackCommand);
  for (const std::string& word : words)
    if (word.starts_with("--image="))
      if (const Status done = optimise_in_place(words[1], word); !done)
        return fail(done.error(), "optimising a checking build's device code");
  return tool::become({words.begin() + 2, words.end()});
}

}  // namespace tenure::cc
