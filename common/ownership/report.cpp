#include "common/ownership/report.h"

#include <unistd.h>

#include <nlohmann/json.hpp>

#include "common/os/messages.h"
#include "common/settings/settings.h"

namespace tenure {
namespace {

using Json = nlohmann::ordered_json;

uint64_t count_live(const Report& report) {
  uint64_t live = 0;
  for (const Ledger::Tally& tally : report.resources)
    live += tally.acquired - tally.released;
  return live;
}

Json text_or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

Json as_json(const std::vector<Transfer>& transfers) {
  Json rows = Json::array();
  for (const Transfer& row : transfers)
    rows.push_back({{"variable", text_or_null(row.variable)},
                    {"location", text_or_null(row.location)},
                    {"to_device", row.to_device},
                    {"from_device", row.from_device},
                    {"wasted", row.wasted},
                    {"advice", text_or_null(row.advice)}});
  return rows;
}

std::string as_json_line(const Report& report) {
  Json resources = Json::object();
  for (size_t kind = 0; kind < kResourceKinds; ++kind)
    if (const Ledger::Tally& tally = report.resources[kind]; tally.acquired != 0)
      resources[std::string(kResourceNames[kind])] = {{"acquired", tally.acquired},
                                                      {"released", tally.released}};
  Json left = Json::array();
  for (const Leftover& leftover : report.left_by_program) {
    left.push_back(
        {{"kind", leftover.kind}, {"device", leftover.device}, {"bytes", leftover.bytes}});
    if (!leftover.variable.empty())
      left.back()["variable"] = leftover.variable;
    if (!leftover.location.empty())
      left.back()["location"] = leftover.location;
  }
  Json line = {{"plugin", report.plugin},     {"pid", getpid()},
               {"launches", report.launches}, {"live", count_live(report)},
               {"resources", resources},      {"left_by_program", left}};
  if (const auto rank = mpi_rank())
    line["rank"] = *rank;
  if (!report.not_released.empty())
    line["not_released"] = report.not_released;
  if (report.transfers)
    line["transfers"] = as_json(*report.transfers);
  return line.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
}

std::string describe(const Leftover& leftover) {
  std::string text(leftover.kind);
  if (leftover.bytes != 0)
    text += fmt::format(" of {} bytes", leftover.bytes);
  text += fmt::format(" on device {}", leftover.device);
  if (!leftover.variable.empty())
    text += fmt::format(": {}", leftover.variable);
  if (!leftover.location.empty())
    text += fmt::format(", from {}", leftover.location);
  return text;
}

std::string as_table(const Report& report) {
  std::string text =
      fmt::format("ledger of the {} plugin: {} launch{}, {} live\n", report.plugin, report.launches,
                  report.launches == 1 ? "" : "es", count_live(report));
  text += fmt::format("  {:<12} {:>9} {:>9}\n", "resource", "acquired", "released");
  for (size_t kind = 0; kind < kResourceKinds; ++kind)
    if (const Ledger::Tally& tally = report.resources[kind]; tally.acquired != 0)
      text += fmt::format("  {:<12} {:>9} {:>9}\n", kResourceNames[kind], tally.acquired,
                          tally.released);
  if (!report.not_released.empty())
    return text + fmt::format("  not released: {}", report.not_released);
  if (report.left_by_program.empty())
    return text + "  the program left nothing";

  text += "  left by the program, and reclaimed:";
  // Runs of alike leftovers, as a leak in a loop makes, take one line.
  const std::vector<Leftover>& left = report.left_by_program;
  for (size_t first = 0, last = 0; first < left.size(); first = last) {
    const std::string line = describe(left[first]);
    while (last < left.size() && describe(left[last]) == line)
      ++last;
    text += fmt::format("\n    {}", line);
    if (last - first > 1)
      text += fmt::format(" ({} times)", last - first);
  }
  return text;
}

}  // namespace

void publish(const Report& report) {
  if (settings().print_leaks)
    print_note(as_table(report));
  if (settings().report)
    report_failure(settings().report->append(as_json_line(report)));
}

}  // namespace tenure
