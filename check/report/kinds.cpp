// The sections have only paragraphs, listings and `code`. test/manual/findings.test sees to that.

#include "check/report/kinds.h"

#include <fmt/core.h>

#include "common/base/substrings.h"
#include "common/base/text.h"

namespace tenure {
namespace {

constexpr std::string_view kFindingsPage =
#include "findings_page.inc"
    ;

/// Takes all before `end` off the front of `text`, and drops `end` too.
std::string_view take_until(std::string_view& text, std::string_view end) {
  const std::string_view taken = text.substr(0, text.find(end));
  text.remove_prefix(std::min(text.size(), taken.size() + end.size()));
  return taken;
}

}  // namespace

KindHelp help_for(FindingKind kind) {
  std::string_view rest = kFindingsPage;
  take_until(rest, fmt::format("\n## {}\n", name_of(kind)));
  KindHelp help{trim(take_until(rest, "\n## "))};
  for (rest = help.markdown; !rest.empty(); rest = trim(rest)) {
    if (rest.starts_with("```")) {
      take_until(rest, "\n");
      help.blocks.push_back({std::string(take_until(rest, "\n```")), true});
    } else {
      help.blocks.push_back({replace_all(take_until(rest, "\n\n"), "\n", " ")});
    }
  }
  return help;
}

}  // namespace tenure
