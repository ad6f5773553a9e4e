#pragma once

// What the fuzzers share. Each defines fuzz(), which must return for any bytes.

#include <cstdint>
#include <cstdlib>
#include <span>
#include <string_view>

#include "common/base/error.h"

void fuzz(std::span<const std::byte> input);

extern "C" int LLVMFuzzerTestOneInput(const std::byte* data, size_t size) {  // NOLINT(misc-*)
  fuzz({data, size});
  return 0;
}

/// An ordinary build gives libFuzzer no coverage to steer by. Then it keeps the inputs that have a
/// new outcome.
inline void note_outcome(size_t outcome) {
  [[gnu::section("__libfuzzer_extra_counters"), gnu::used]] static uint8_t seen[1024];
  seen[outcome % sizeof seen] = 1;
}

/// Whether the parser accepted. A refusal must give a reason, and its first words are the outcome.
template <class T>
bool is_accepted(const tenure::Result<T>& result) {
  size_t outcome = 0;
  if (!result) {
    if (result.error().message.empty())
      std::abort();
    for (const char letter : std::string_view(result.error().message).substr(0, 24))
      outcome = letter >= 'a' && letter <= 'z' ? outcome * 31 + letter : outcome;
  }
  note_outcome(outcome);
  return result.has_value();
}

/// A view that a parser hands out must lie within what it was given.
template <class Whole, class Part>
void require_within(const Whole& whole, const Part& part) {
  const uintptr_t offset =
      reinterpret_cast<uintptr_t>(part.data()) - reinterpret_cast<uintptr_t>(whole.data());
  if (!part.empty() && (offset > whole.size() || part.size() > whole.size() - offset))
    std::abort();
}
