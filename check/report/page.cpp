#include "check/report/page.h"

#include <cerrno>

#include "check/report/files.h"
#include "check/report/page_style.h"
#include "check/report/source_files.h"
#include "common/base/immortal.h"
#include "common/os/messages.h"

namespace tenure::page {
namespace {

/// These mark where each part of the page ends. No text can forge one, since it would be escaped.
constexpr std::string_view kEnds[] = {"<!-- end of findings -->", "<!-- end of kernels -->",
                                      "<!-- end of transfers -->"};

std::string empty_page(std::string_view program) {
  const Html title("{}", program);
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{0}: Tenure's report</title>
<style>{1}</style>
<header><p>Tenure's report on</p><h1>{0}</h1></header>
<main>{2}{3}{4}
<p class="nothing">This run has reported nothing. Findings come from <code>tenure check</code>, costs
from <code>--kernels</code> and transfers from <code>--transfers</code>, when the program ends.</p>
</main>
</html>
)",
                     title.markup(), kStyle, kEnds[0], kEnds[1], kEnds[2]);
}

}  // namespace

const std::optional<OutputFile>& file() {
  static Immortal<std::optional<OutputFile>> wanted(OutputFile::from_environment(kVariable));
  return *wanted;
}

Status start(const std::string& path, std::string_view program) {
  return rewrite_file(path, [&](const std::string& text) -> Result<std::string> {
    return text.empty() ? empty_page(program) : text;
  });
}

Status add(const std::string& path, Part part, std::string_view heading, const Html& contents) {
  const std::optional<int64_t> rank = mpi_rank();
  const Html section("\n<section><h2>{}{}</h2>{}</section>\n", heading,
                     rank ? fmt::format(", rank {}", *rank) : "", contents);
  return rewrite_file(path, [&](std::string text) -> Result<std::string> {
    if (text.empty())
      text = empty_page(program_invocation_short_name);
    const size_t end = text.rfind(kEnds[static_cast<size_t>(part)]);
    if (end == std::string::npos)
      return fail("cannot add to {}: it holds something other than Tenure's page", path);
    return text.insert(end, section.markup());
  });
}

void add(Part part, std::string_view heading, const Html& contents) {
  if (const Status added = add(file()->path(), part, heading, contents); !added)
    fail_the_run(added.error().message);
}

Html show_line(const std::string& file, int line, double heat, const Html& margin) {
  constexpr size_t kLongest = 400;
  const std::optional<std::string> text = source_line(file, line);
  if (!text && heat == 0)
    return {};
  const std::string shown = text.value_or("");
  return Html(R"(<div style="--heat:{:.2f}"><span>{}</span>{}<code>{}{}</code></div>)", heat, line,
              margin, shown.substr(0, kLongest), shown.size() > kLongest ? "..." : "");
}

Html show_words(std::string_view text) {
  const size_t open = text.find('`');
  const size_t close = text.find('`', open + 1);
  if (close == std::string_view::npos)
    return Html("{}", text);
  return Html("{}<code>{}</code>{}", text.substr(0, open), text.substr(open + 1, close - open - 1),
              show_words(text.substr(close + 1)));
}

Html show_bar(double share) {
  return Html(R"(<span class="bar"><i style="width:{:.1f}%"></i></span>)", 100 * share);
}

}  // namespace tenure::page
