// The page's findings and transfers. check/costs makes its own section.

#include <algorithm>
#include <set>

#include "check/report/kinds.h"
#include "check/report/page.h"
#include "check/report/source_files.h"
#include "common/base/text.h"
#include "common/os/environment.h"

namespace tenure::page {
namespace {

Html show_note(const Finding::Note& note) {
  constexpr int kLinesAround = 2;
  const auto& [text, place] = note;
  if (!place.is_known())
    return Html("<p>{}</p>", show_words(text));
  Html html("<p><b>{}</b> {}</p>", format_place(place), show_words(text));
  if (!source_line(place.file, place.line))
    return html;
  Html lines;
  for (int line = place.line - kLinesAround; line <= place.line + kLinesAround; ++line)
    lines += show_line(place.file, line, line == place.line ? 0.6 : 0);
  return html += Html(R"(<div class="source">{}</div>)", lines);
}

Html show_finding(const Finding& finding) {
  Html body;
  if (!finding.context.empty())
    body += Html(R"(<p class="quiet">In {}{}</p>)", finding.context,
                 finding.count > 1 ? fmt::format(", {} times", finding.count) : "");
  for (const Finding::Note& note : finding.notes)
    body += show_note(note);
  if (!finding.advice.empty())
    body += Html(R"(<p class="advice">{}</p>)", show_words(finding.advice));
  return Html(R"(<article class="finding"><h3><span class="tag {0}">{0}: {1}</span> {2}</h3>{3})"
              "</article>\n",
              name_of(finding.severity), name_of(finding.kind), show_words(finding.headline), body);
}

Html show_help(FindingKind kind) {
  Html body;
  for (const auto& [text, is_code] : help_for(kind).blocks)
    body += is_code ? Html(R"(<div class="source"><div><code>{}</code></div></div>)", text)
                    : Html("<p>{}</p>", show_words(text));
  return Html(
      "<details><summary>What <code>{}</code> means, with an example</summary>{}</details>\n",
      name_of(kind), body);
}

}  // namespace

Html show_findings(const Tally& tally, std::string_view summary) {
  const bool shows_excused = env::flag("TENURE_SHOW_EXCUSED").value_or(false);
  Html html(R"(<p class="summary">{}</p>)", show_words(summary));
  std::set<FindingKind> kinds;
  for (const Severity severity : {Severity::kError, Severity::kWarning, Severity::kExcused}) {
    for (const Finding& finding : tally.findings) {
      if (finding.severity != severity || (severity == Severity::kExcused && !shows_excused))
        continue;
      html += show_finding(finding);
      kinds.insert(finding.kind);
    }
  }
  for (const FindingKind kind : kinds)
    html += show_help(kind);
  return html;
}

Html show_transfers(std::span<const Transfer> rows) {
  if (rows.empty())
    return Html("<p>Nothing was copied.</p>");
  uint64_t most = 1;
  for (const Transfer& row : rows)
    most = std::max(most, row.to_device + row.from_device);
  const auto amount = [](uint64_t bytes) { return bytes != 0 ? format_size(bytes) : "-"; };
  Html body;
  for (const Transfer& row : rows) {
    body += Html(R"(<tr><th><code>{}</code> <span class="quiet">{}</span>{}<td>{}<td>{}<td>{})",
                 row.variable.empty() ? "unnamed" : row.variable, row.location,
                 show_bar(1.0 * (row.to_device + row.from_device) / most), amount(row.to_device),
                 amount(row.from_device), amount(row.wasted));
    if (!row.advice.empty())
      body += Html(R"(<tr class="note"><td colspan="4"><p class="advice">{}</p>)",
                   show_words(row.advice));
  }
  return Html(R"(<article><table class="transfers"><thead><tr><th>Variable<th>To the device)"
              "<th>From the device<th>Wasted<tbody>{}</table></article>",
              body);
}

}  // namespace tenure::page
