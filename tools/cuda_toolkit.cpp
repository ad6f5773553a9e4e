#include "tools/cuda_toolkit.h"

#include "common/os/environment.h"
#include "tools/cc/target.h"
#include "tools/commands.h"
#include "tools/installation.h"

namespace tenure::tool {
namespace {

namespace fs = std::filesystem;

/// A toolkit may come without these two. cuBLAS's functions are the same in CUDA 12 and 13.
std::vector<std::string> own_libraries() {
  return {"-L" + (library_folder() / "sim/nvidia").string(), "-l:libcublas.so.13",
          "-l:libcuda.so.1"};
}

}  // namespace

std::optional<fs::path> find_toolkit() {
  for (const fs::path& toolkit :
       {fs::path(env::text("CUDA_PATH").value_or("")),
        find_program("nvcc").parent_path().parent_path(), fs::path("/usr/local/cuda")})
    if (std::error_code ignored; !toolkit.empty() && fs::exists(toolkit / "bin/nvcc", ignored))
      return toolkit;
  return std::nullopt;
}

Result<std::vector<std::string>> nvcc_command(const fs::path& source, const fs::path& program,
                                              const std::optional<std::string>& target) {
  const cc::Target gpu = TENURE_TRY(cc::Target::named(target.value_or("nvidia")));
  if (gpu.vendor != cc::Vendor::kNvidia)
    return fail("{} is CUDA, which is built only for NVIDIA's GPUs", source.string());
  const std::optional<fs::path> toolkit = find_toolkit();
  if (!toolkit)
    return fail("{} needs nvcc: install NVIDIA's CUDA toolkit, or set CUDA_PATH", source.string());
  // Only PTX is made, since that is what runs.
  std::vector<std::string> words = {
      *toolkit / "bin/nvcc",
      source,
      "-o",
      program,
      "-arch=compute_" + gpu.architecture.substr(gpu.architecture.find('_') + 1),
      "-lineinfo",
      "-g",
      "-std=c++17",
      "--extended-lambda",
      "--expt-relaxed-constexpr",
      "-cudart=shared",
      "-Xcompiler=-fopenmp",
      "-Xlinker=--as-needed",
      "-L" + (*toolkit / "lib64").string()};
  std::ranges::copy(own_libraries(), std::back_inserter(words));
  return words;
}

std::vector<std::string> options_for_cuda_calls() {
  const std::optional<fs::path> toolkit = find_toolkit();
  if (!toolkit || !fs::exists(*toolkit / "lib64/libcudart.so"))
    return {};
  std::vector<std::string> words = {"-idirafter", *toolkit / "include",
                                    "-Wl,--push-state,--as-needed",
                                    *toolkit / "lib64/libcudart.so"};
  std::ranges::copy(own_libraries(), std::back_inserter(words));
  words.emplace_back("-Wl,--pop-state");
  return words;
}

}  // namespace tenure::tool
