#include "runtime/listeners/transfer_row.h"

#include "common/base/error.h"
#include "common/base/text.h"

#include "common/base/dialect.h"
#include "common/base/fortran_names.h"

namespace tenure::runtime {
namespace {

using Kind = events::Construct::Kind;

/// The bytes of each kind of waste that there is no doubt about.
struct Waste {
  explicit Waste(const TransferRow& row)
      : resent(row.devices_copy == TransferRow::Verdict::kKept ? row.resent : 0),
        // A map that sometimes brings new data has to stay as it is.
        unchanged(row.kind == Kind::kUpdate || row.fetched_unchanged == row.from_device
                      ? row.fetched_unchanged
                      : 0),
        round_trips(row.round_trips),
        // Twice is no loop.
        reallocated(row.reallocations >= 2 ? row.reallocated : 0) {}

  uint64_t total() const { return resent + unchanged + round_trips + reallocated; }

  uint64_t resent;
  uint64_t unchanged;
  uint64_t round_trips;
  uint64_t reallocated;
};

std::string advise(const TransferRow& row, const Waste& waste) {
  const std::string here = row.location.empty() ? "this construct" : row.location;
  const auto keep = [&](std::string_view type, std::string_view what) {
    return fmt::format("put `#pragma omp target data map({}: {})` around {}", type,
                       row.variable.empty() ? "..." : row.variable, what);
  };
  const std::string loop = "the loop that reaches " + here;
  const bool is_map = row.kind != Kind::kUpdate && row.kind != Kind::kRoutine;

  std::vector<std::string> advice;
  if (waste.round_trips != 0 && is_map)
    advice.push_back(fmt::format(
        "fetched and then sent straight back: {}, and `target update from` where the host reads it",
        keep("tofrom", row.partner == row.location || row.partner.empty()
                           ? loop
                           : fmt::format("both {} and {}", here, row.partner))));
  else if (waste.round_trips != 0)
    advice.emplace_back(
        "fetched and then sent straight back: drop the copy to the device, and the other unless "
        "the host reads it");
  if (waste.resent != 0)
    advice.push_back("sent again unchanged: " +
                     (is_map ? keep("to", loop) : "copy it only when the host has changed it"));
  if (waste.unchanged != 0)
    advice.push_back(
        fmt::format("fetched unchanged: {}", !is_map ? "copy it only when a kernel has changed it"
                                             : row.kind == Kind::kExitData && row.sends == 0
                                                 ? "write `release` for `from`"
                                                 : "write `to` for `tofrom`"));
  if (waste.reallocated != 0)
    advice.push_back("allocated anew in a loop: " +
                     (is_map ? keep("alloc", loop) : "allocate it once, before the loop"));
  return join(advice, "; ");
}

std::string format_traffic(uint64_t count, uint64_t bytes) {
  return fmt::format("{:>7} {:>11}", count, count != 0 ? format_size(bytes) : "-");
}

}  // namespace

Transfer TransferRow::summary() const {
  const Waste waste(*this);
  const Dialect dialect{is_fortran_file(location.substr(0, location.rfind(':')))};
  return {variable,    location,      to_device,
          from_device, waste.total(), dialect.translate(advise(*this, waste))};
}

std::string format_transfers(std::span<const TransferRow* const> rows) {
  if (rows.empty())
    return "\n  nothing was copied";
  constexpr std::string_view kLine = "\n  {:>19} {:>19} {:>11}  {}";
  std::string text =
      fmt::format(kLine, "to the device", "from the device", "wasted", "variable and construct");
  bool has_unnamed = false;
  for (const TransferRow* row : rows) {
    const Transfer summary = row->summary();
    has_unnamed |= row->location.empty() && row->kind != Kind::kRoutine;
    text += fmt::format(
        kLine, format_traffic(row->sends, row->to_device),
        format_traffic(row->fetches, row->from_device),
        summary.wasted != 0 ? format_size(summary.wasted) : "-",
        fmt::format("{}{}{}{}{}", row->variable, row->variable.empty() ? "" : " in ",
                    row->construct, row->location.empty() ? "" : " at ", row->location));
    if (!summary.advice.empty())
      text += "\n      " + summary.advice;
  }
  if (has_unnamed)
    text += "\n  compile with -gline-tables-only for variable names and source lines";
  return text;
}

}  // namespace tenure::runtime
