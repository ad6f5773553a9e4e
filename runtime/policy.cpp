#include "runtime/policy.h"

#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "common/os/environment.h"
#include "common/os/messages.h"

namespace tenure::runtime {
namespace {

Policy read_environment() {
  if (env::flag("LIBOMPTARGET_RECORD").value_or(false))
    print_warning("ignoring LIBOMPTARGET_RECORD: Tenure's runtime does not record kernels");
  if (env::text("LIBOMPTARGET_PROFILE"))
    print_warning("ignoring LIBOMPTARGET_PROFILE: use TENURE_PROFILE with Tenure's runtime");
  return static_cast<Policy>(
      env::choice("OMP_TARGET_OFFLOAD", {"default", "mandatory", "disabled"}).value_or(0));
}

}  // namespace

Policy policy() {
  static const Policy chosen = read_environment();
  return chosen;
}

void terminate(std::string_view message) {
  // One thread speaks, and no other may end the process before it has.
  static constinit std::atomic<bool> has_begun = false;
  while (has_begun.exchange(true))
    pause();
  std::fflush(stdout);
  print_error(message);
  std::abort();
}

void terminate_for_memory() noexcept {
  print_verbatim("tenure: error: the host is out of memory\n");
  std::abort();
}

std::string reason_for(const Error& error) {
  if (error.kind != Error::Kind::kMistake)
    return error.message;
  fail_the_run(error.message);
  return "the program made the mistake above";
}

}  // namespace tenure::runtime
