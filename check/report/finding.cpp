#include "check/report/finding.h"

#include <fmt/core.h>

#include <algorithm>

#include "check/report/source_files.h"

namespace tenure {
namespace {

struct Palette {
  std::string_view bold, error, warning, pointer, plain;
};
constexpr Palette kColours = {"\33[1m", "\33[1;31m", "\33[1;35m", "\33[1;32m", "\33[0m"};

/// The line and a caret under the column, as compilers show them.
std::string show_source(const SourceFrame& place, const Palette& palette) {
  constexpr size_t kWidest = 160;
  std::string line = source_line(place.file, place.line).value_or("");
  if (line.empty() || line.size() > kWidest)
    return "";
  // A source file must not be able to drive the terminal.
  std::ranges::replace_if(line, [](unsigned char c) { return c < ' ' || c == 0x7F; }, ' ');
  std::string text = fmt::format("\n  {:>5} | {}", place.line, line);
  if (place.column > 0 && static_cast<size_t>(place.column) <= line.size())
    text += fmt::format("\n  {:>5} | {}{:>{}}{}", "", palette.pointer, '^', place.column,
                        palette.plain);
  return text;
}

}  // namespace

Finding finding_for(const Mistake& mistake, std::string_view context) {
  Finding finding{.kind = mistake.kind.value(),
                  .context = std::string(context),
                  .headline = mistake.what,
                  .advice = mistake.advice};
  // The program has been told, and may have meant to try.
  if (finding.kind == FindingKind::kInvalidCall)
    finding.severity = Severity::kWarning;
  if (!mistake.nearby.empty())
    finding.notes.push_back({mistake.nearby});
  return finding;
}

std::string identity_of(const Finding& finding) {
  const auto line_of = [](const SourceFrame& place) {
    return fmt::format("{}:{}", short_path(place.file), place.line);
  };
  const std::string first = line_of(finding.location);
  const std::string second = line_of(finding.other_location);
  return fmt::format("{}\n{}\n{}\n{}\n{}\n{}", name_of(finding.kind), name_of(finding.severity),
                     finding.variable, std::min(first, second), std::max(first, second),
                     finding.location.is_known() ? "" : finding.context);
}

std::string message_of(const Finding& finding) {
  std::string text = finding.headline;
  if (!finding.context.empty())
    text += "\nin " + finding.context;
  for (const auto& [note, place] : finding.notes)
    text += '\n' + (place.is_known() ? fmt::format("{}: {}", format_place(place), note) : note);
  return finding.advice.empty() ? text : text + "\ntry: " + finding.advice;
}

std::string format_finding(const Finding& finding, bool is_coloured) {
  const Palette palette = is_coloured ? kColours : Palette{};
  std::string text = fmt::format(
      "{}{}:{} {}{}: {}{}", finding.severity == Severity::kError ? palette.error : palette.warning,
      name_of(finding.severity), palette.plain, palette.bold, name_of(finding.kind),
      finding.headline, palette.plain);
  if (!finding.context.empty())
    text += "\n  in " + finding.context;
  if (finding.count > 1)
    text += fmt::format("{}{} times", finding.context.empty() ? "\n  " : ", ", finding.count);

  const SourceFrame* shown = nullptr;
  for (const auto& [note, place] : finding.notes) {
    if (!place.is_known()) {
      text += "\n  " + note;
      continue;
    }
    text += fmt::format("\n  {}{}:{} {}", palette.bold, format_place(place), palette.plain, note);
    if (shown == nullptr || shown->line != place.line || shown->file != place.file)
      text += show_source(place, palette);
    shown = &place;
  }
  if (!finding.advice.empty())
    text += fmt::format("\n  {}try:{} {}", palette.pointer, palette.plain, finding.advice);
  return text;
}

}  // namespace tenure
