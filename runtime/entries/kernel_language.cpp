// The entries behind kernel<<<grid, block>>>(...) in a program built with -foffload-via-llvm.

#include "common/openmp/region.h"
#include "runtime/entries/exported.h"
#include "runtime/mapping/request.h"
#include "runtime/policy.h"

namespace tenure::runtime {
namespace {

struct Configuration {
  Dim3 blocks;
  Dim3 threads;
  size_t shared_bytes = 0;
  void* stream = nullptr;
};

/// A stack, since a kernel's arguments are evaluated between push and pop and may launch too.
constinit thread_local std::array<Configuration, 8> pushed;
constinit thread_local size_t depth = 0;

}  // namespace

TENURE_EXPORT unsigned __llvmPushCallConfiguration(Dim3 blocks, Dim3 threads, size_t shared_bytes,
                                                   void* stream) {
  if (depth == pushed.size())
    terminate(fmt::format("kernel launches are nested more than {} deep", pushed.size()));
  pushed[depth++] = {blocks, threads, shared_bytes, stream};
  return 0;
}

TENURE_EXPORT unsigned __llvmPopCallConfiguration(Dim3* blocks, Dim3* threads, size_t* shared_bytes,
                                                  void** stream) {
  if (depth == 0)
    terminate("a kernel was called without <<<...>>>");
  const Configuration& last = pushed[--depth];
  std::tie(*blocks, *threads, *shared_bytes, *stream) =
      std::tie(last.blocks, last.threads, last.shared_bytes, last.stream);
  return 0;
}

/// It waits for the kernel, as LLVM's does, which is in order for any stream. The compiled code
/// ignores the result, so a failure ends the process.
TENURE_EXPORT unsigned llvmLaunchKernel(const void* kernel, Dim3 blocks, Dim3 threads,
                                        const openmp::LanguageArguments* arguments,
                                        size_t shared_bytes, void*) {
  // This dim3 leaves y and z at zero.
  if (blocks.x == 0 || threads.x == 0)
    terminate("a kernel was launched with an empty grid or block");
  Request request{Request::Kind::kTarget, false, nullptr, kDefaultDevice,
                  TENURE_CALLER,          {},    kernel};
  request.launch = {
      .teams = blocks.x,
      .thread_limit = threads.x,
      .dynamic_shared_bytes = static_cast<uint32_t>(std::min<size_t>(shared_bytes, UINT32_MAX)),
      .more_teams = {blocks.y, blocks.z},
      .more_threads = {threads.y, threads.z},
      .language_arguments = arguments};
  if (!execute(request))
    terminate("a kernel in CUDA syntax has no device to run on, and no version for the host");
  return 0;
}

}  // namespace tenure::runtime
