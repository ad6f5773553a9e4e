#include "tools/cc/scalar_notes.h"

#include <fmt/core.h>

#include <set>

#include "check/instrument/interface.h"

namespace tenure::cc {
namespace {

/// Numbers need no escapes, in any of the languages that carry the line.
std::string as_bytes(std::string_view text) {
  std::string bytes = ".byte ";
  for (const unsigned char c : text)
    bytes += fmt::format("{},", c);
  return bytes + "0";
}

}  // namespace

std::string as_assembly(std::span<const ScalarNote> notes, std::string_view quote) {
  std::string line;
  for (const ScalarNote& note : notes)
    line += fmt::format(
        ".pushsection .rodata; 1: {}; 2: {}; .popsection; "
        ".pushsection {},{}awR{},@progbits; .balign 8; .quad 1b,2b; .long {},{},{},{},{}; "
        ".balign 8; .popsection; ",
        as_bytes(note.variable), as_bytes(note.file), check::instrument::kLostScalarsSection, quote,
        quote, note.region_line, note.write.line, note.write.column, note.read.line,
        note.read.column);
  return line;
}

std::optional<size_t> find_read(size_t start, const std::function<Effect(size_t)>& effect_of,
                                const std::function<std::vector<size_t>(size_t)>& steps_after) {
  std::set<size_t> reached;
  for (std::vector<size_t> pending = steps_after(start); !pending.empty();) {
    const size_t step = pending.back();
    pending.pop_back();
    if (!reached.insert(step).second)
      continue;
    const Effect effect = effect_of(step);
    if (effect == Effect::kReads)
      return step;
    if (effect == Effect::kNone)
      std::ranges::copy(steps_after(step), std::back_inserter(pending));
  }
  return std::nullopt;
}

}  // namespace tenure::cc
