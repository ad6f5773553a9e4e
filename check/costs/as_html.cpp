#include <unistd.h>

#include <cmath>

#include "check/costs/formats.h"
#include "check/costs/picture.h"
#include "check/costs/words.h"
#include "check/report/page.h"
#include "check/report/source_files.h"

namespace tenure::check {
namespace {

Html show_advice(const KernelCost& kernel) {
  Html html;
  // Accesses that lie alike would give the same picture again.
  std::vector<Request> drawn;
  for (const Advice& advice : kernel.advice) {
    html += Html(R"(<p class="advice">{}</p>)", page::show_words(advice.with_place()));
    if (!advice.access)
      continue;
    const AccessCost& access = kernel.accesses[*advice.access];
    if (std::ranges::count(drawn, access.traffic.worst) == 0)
      html += draw_worst_request(kernel, access);
    drawn.push_back(access.traffic.worst);
  }
  return html;
}

using LinesOfFile = std::map<int, LineCost>;

Html show_file(const KernelCost& kernel, const std::string& file, const LinesOfFile& lines,
               uint64_t hottest) {
  constexpr int kLinesAround = 2;
  const auto margin = [](std::string_view share, std::string_view lanes) {
    return Html(R"(<span class="share">{}</span><span class="lanes">{}</span>)", share, lanes);
  };
  Html html(R"(<div class="legend"><span>line</span>{}<code>{}</code></div>)",
            margin("cost", "lanes"), short_path(file));
  const double whole = kernel.weight();
  int next = 0;
  for (const auto& [number, unused] : lines) {
    if (next != 0 && number - kLinesAround > next)
      html += Html("<div><span>&#8942;</span></div>");
    // What comes before the first line is the host's.
    for (next = next == 0 ? number : std::max(next, number - kLinesAround);
         next <= number + kLinesAround; ++next) {
      const auto found = lines.find(next);
      if (found == lines.end()) {
        html += page::show_line(file, next, 0, margin("", ""));
        continue;
      }
      const LineCost& line = found->second;
      html += page::show_line(
          file, next, std::max(1.0 * line.weight / hottest, 0.01),
          margin(
              fmt::format("{:.1f}%", 100 * line.weight / whole),
              fmt::format("{:.0f}", 1.0 * line.lanes / std::max<uint64_t>(line.instructions, 1))));
    }
  }
  return Html(R"(<div class="source">{}</div>)", html);
}

Html show_source(const KernelCost& kernel) {
  std::map<std::string, LinesOfFile> files;
  uint64_t hottest = 1;
  uint64_t unplaced = 0;
  for (const LineCost& line : kernel.lines) {
    if (!line.place.is_known()) {
      unplaced += line.weight;
      continue;
    }
    LineCost& sum = files[line.place.file][line.place.line];
    sum.instructions += line.instructions;
    sum.lanes += line.lanes;
    sum.weight += line.weight;
    hottest = std::max(hottest, sum.weight);
  }
  Html own;
  Html others;
  for (const auto& [file, lines] : files) {
    const bool is_prominent =
        file == kernel.place.file ||
        std::ranges::any_of(lines, [&](auto& line) { return 4 * line.second.weight >= hottest; });
    (is_prominent ? own : others) += show_file(kernel, file, lines, hottest);
  }
  if (100 * unplaced >= kernel.weight() && unplaced != 0)
    own += Html(R"(<p class="quiet">{} of the cost is in code that has no line.</p>)",
                percent(1.0 * unplaced / kernel.weight()));
  if (!others.markup().empty())
    own += Html("<details><summary>Lines in other files</summary>{}</details>", others);
  return own;
}

Html show_accesses(const KernelCost& kernel) {
  Html rows;
  for (size_t index = 0; const AccessCost& access : kernel.accesses) {
    const Traffic& traffic = access.traffic;
    const bool is_advised = std::ranges::count(kernel.advice, index++, &Advice::access) != 0;
    const double requests = traffic.requests;
    rows += Html(R"(<tr class="{}"><th>{}<td>{}<td>{:.1f} {}<td>{:.1f}<td>{:.1f})",
                 is_advised ? "bad" : "fine", describe(access), grouped(traffic.requests),
                 traffic.steps / requests, steps_of(access), traffic.ideal_steps / requests,
                 traffic.lanes / requests);
  }
  if (kernel.accesses.empty())
    return {};
  return Html(
      "<details{}><summary>Accesses to memory</summary><table><thead><tr><th>Access"
      "<th>Requests<th>Each takes<th>Ideal<th>Lanes<tbody>{}</table></details>",
      kernel.accesses.size() <= 8 ? " open" : "", rows);
}

Html show_kernel(const KernelCost& kernel, std::string_view id) {
  Html facts;
  for (const auto& [label, line] : describe(kernel))
    facts += Html("<dt>{}<dd>{}", label, line);
  return Html(R"(<article class="kernel" id="{}"><h3>{} <span class="quiet">{}</span></h3>)"
              "<dl>{}</dl>{}{}{}</article>\n",
              id, kernel.name(), count_of(kernel.launches.count, "launch"), facts,
              show_advice(kernel), show_source(kernel), show_accesses(kernel));
}

}  // namespace

Html costs_as_html(std::span<const KernelCost> kernels, Vendor vendor) {
  if (kernels.empty())
    return Html("<p>No kernel ran.</p>");
  double whole = 0;
  for (const KernelCost& kernel : kernels)
    whole += kernel.weight();
  Html index;
  Html articles;
  for (const KernelCost& kernel : kernels) {
    // Other processes and the other GPU may add their kernels to the page.
    const std::string id =
        fmt::format("{}-{}-{}", name_of(vendor), getpid(), &kernel - kernels.data());
    const double share = kernel.weight() / std::max(whole, 1.0);
    index += Html(R"(<tr><th><a href="#{}">{}</a>{}<td>{}<td>{}<td>{})", id, kernel.name(),
                  page::show_bar(share), percent(share), grouped(kernel.launches.count),
                  kernel.advice.empty() ? "-" : grouped(kernel.advice.size()));
    articles += show_kernel(kernel, id);
  }
  Html html(R"(<p class="quiet">{} The cost counts one for each instruction, sector, pass and )"
            "collision.</p>",
            caveat_for(vendor));
  if (kernels.size() > 1)
    html += Html(
        "<article><table><thead><tr><th>Kernel<th>Cost<th>Launches<th>Advice<tbody>{}"
        "</table></article>",
        index);
  return html += articles;
}

}  // namespace tenure::check
