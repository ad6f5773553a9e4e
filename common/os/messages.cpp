#include "common/os/messages.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <functional>

#include "common/base/text.h"
#include "common/os/environment.h"

namespace tenure {
namespace {

/// Remembers the latest texts by hash. It takes no lock, so a forked child can print.
bool is_new(std::string_view text) {
  static constinit std::array<std::atomic<size_t>, 256> seen{};
  static constinit std::atomic<size_t> count = 0;
  const size_t hash = std::hash<std::string_view>()(text) | 1;
  if (std::find(seen.begin(), seen.end(), hash) != seen.end())
    return false;
  // Of two threads with the same text, the one with the earlier slot prints it.
  const size_t slot = count++ % seen.size();
  seen[slot] = hash;
  return std::find(seen.begin(), seen.end(), hash) == seen.begin() + slot;
}

}  // namespace

constinit std::atomic<uint32_t> traced_topics = 0;

void print_verbatim(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stderr); }

void print_note(std::string_view text) {
  const std::optional<int64_t> rank = mpi_rank();
  print_verbatim(rank ? fmt::format("tenure[rank {}]: {}\n", *rank, text)
                      : fmt::format("tenure: {}\n", text));
}

void print_warning(std::string_view text) {
  if (is_new(text))
    print_note(fmt::format("warning: {}", text));
}

void print_error(std::string_view text) {
  if (is_new(text))
    print_note(fmt::format("error: {}", text));
}

void fail_the_run(std::string_view text) {
  print_error(text);
  static constinit std::atomic<pid_t> failed_process = 0;
  if (failed_process.exchange(getpid()) != 0)
    return;
  // The C library lets a handler call exit again, and goes on with the handlers that are left.
  on_exit(
      [](int status, void*) {
        const int64_t wanted = env::integer("TENURE_SIM_MISTAKE_STATUS", 0, 255).value_or(1);
        if (status == 0 && wanted != 0 && failed_process == getpid())
          std::exit(wanted);
      },
      nullptr);
}

std::optional<int64_t> mpi_rank() {
  for (const char* name : {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK"})
    if (const char* value = std::getenv(name))
      return parse_integer(value);
  return std::nullopt;
}

}  // namespace tenure
