#include "common/basics/messages.h"

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <functional>

#include "common/basics/text.h"

namespace tenure {
namespace {

/// Remembers the latest texts by hash. It takes no lock, so a forked child can print.
bool is_new(std::string_view text) {
  static constinit std::array<std::atomic<size_t>, 256> seen{};
  static constinit std::atomic<size_t> count = 0;
  const size_t hash = std::hash<std::string_view>()(text) | 1;
  if (std::find(seen.begin(), seen.end(), hash) != seen.end())
    return false;
  // Of two threads with the same news, the one with the earlier slot prints it.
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

std::optional<int64_t> mpi_rank() {
  for (const char* name : {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK"})
    if (const char* value = std::getenv(name))
      return parse_integer(value);
  return std::nullopt;
}

}  // namespace tenure
