#include "sim/checks/source_outline.h"

#include <algorithm>

#include "sim/checks/statements.h"

namespace tenure::sim::checks {
namespace {

bool contains_any(std::string_view text, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(parts, [&](auto part) { return text.find(part) != text.npos; });
}

bool starts_with_any(std::string_view text, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(parts, [&](auto part) { return text.starts_with(part); });
}

/// The number of the last line of the statement that begins at index `at`, or after its directives.
int end_of_statement(std::span<const std::string> lines, size_t at) {
  for (int depth = 0; at < lines.size(); ++at) {
    if (lines[at].starts_with('#'))
      continue;
    for (const char c : lines[at]) {
      depth += (c == '(' || c == '{') - (c == ')' || c == '}');
      if (depth <= 0 && (c == ';' || c == '}'))
        return static_cast<int>(at) + 1;
    }
  }
  return static_cast<int>(at);
}

}  // namespace

SourceOutline::SourceOutline(std::span<const std::string> lines) {
  std::vector<std::string> code(lines.size());
  for (size_t at = 0, start = 0; at < lines.size(); ++at) {
    code[start] += squeezed(lines[at]);
    if (code[start].ends_with('\\'))
      code[start].pop_back();
    else
      start = at + 1;
  }
  for (size_t at = 0; at < code.size(); ++at) {
    const int line = static_cast<int>(at) + 1;
    const auto statement = [&] { return Lines{line, end_of_statement(code, at)}; };
    const std::string directive = directive_in(code[at]).value_or("");
    // One around a region is the host's.
    if (contains_any(directive, {"parallel", "loop", "ompx_bare"}) &&
        (directive.starts_with("target") || (!regions_.empty() && regions_.back().contains(line))))
      parallel_parts_.push_back(statement());
    if (contains_any(code[at], {"barrier", "sync"})) {
      barriers_.insert(barriers_.end(), {{line, line - 1}, {line, line}});
    } else if (directive.starts_with("target")) {
      if (!starts_with_any(directive, {"targetdata", "targetenter", "targetexit", "targetupdate"}))
        regions_.push_back(statement());
    } else if (contains_any(directive, {"parallel", "loop"})) {
      barriers_.insert(barriers_.end(), {{line, line}, statement()});
    } else if (starts_with_any(directive, {"for", "single", "sections", "scope"})) {
      if (!contains_any(directive, {"nowait"}))
        barriers_.push_back(statement());
    } else if (directive.starts_with("atomic") && contains_any(directive, {"read", "write"})) {
      plain_atomics_.push_back(line);
    }
    if (starts_with_any(code[at], {"for(", "while(", "do{"}) || code[at] == "do")
      loops_.push_back(statement());
  }
  // A loop around a region is the host's.
  std::erase_if(loops_, [&](Lines loop) {
    return !has_barrier_in(loop) ||
           std::ranges::any_of(regions_, [&](Lines region) { return loop.contains(region.first); });
  });
}

bool SourceOutline::has_barrier_in(Lines lines) const {
  return std::ranges::any_of(barriers_,
                             [&](Lines barrier) { return lines.contains(barrier.first); });
}

bool SourceOutline::may_have_barrier_between(int from, int to) const {
  // A loop's last turn may have no access left in it.
  const auto is_left = [&](Lines loop) { return loop.contains(from) && !loop.contains(to); };
  if (from < to)
    return std::ranges::any_of(loops_, is_left) ||
           std::ranges::any_of(
               barriers_, [&](Lines barrier) { return from <= barrier.last && barrier.last < to; });
  return std::ranges::any_of(loops_,
                             [&](Lines loop) { return loop.contains(from) && loop.contains(to); });
}

bool SourceOutline::may_have_barrier_near(int line) const {
  const auto region = std::ranges::find_if(regions_, [&](Lines one) { return one.contains(line); });
  return region == regions_.end() || has_barrier_in(*region);
}

bool SourceOutline::is_sequential(int line) const {
  const auto holds_line = [&](Lines lines) { return lines.contains(line); };
  return std::ranges::any_of(regions_, holds_line) &&
         std::ranges::none_of(parallel_parts_, holds_line);
}

bool SourceOutline::has_plain_atomic_near(int line) const {
  return std::ranges::any_of(regions_, [&](Lines region) {
    return region.contains(line) &&
           std::ranges::any_of(plain_atomics_, [&](int atomic) { return region.contains(atomic); });
  });
}

}  // namespace tenure::sim::checks
