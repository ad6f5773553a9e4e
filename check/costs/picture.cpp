#include "check/costs/picture.h"

#include <set>

#include "check/costs/words.h"

namespace tenure::check {
namespace {

struct Sector {
  LaneSet lanes = 0;
  uint32_t bytes = 0;  ///< A bit for each.
};

Html draw_sector(int64_t offset, Sector sector) {
  Html wanted;
  for (uint64_t left = sector.bytes; left != 0;) {
    const int first = std::countr_zero(left);
    const int count = std::countr_one(left >> first);
    wanted += Html(R"(<i style="grid-column:{}/span {}"></i>)", first + 1, count);
    left &= UINT64_MAX << (first + count);
  }
  const std::string lanes = std::has_single_bit(sector.lanes)
                                ? fmt::format("lane {}", first_of(sector.lanes))
                                : count_of(std::popcount(sector.lanes), "lane");
  return Html(R"(<div><div class="sector">{}</div>+{} {}</div>)", wanted, grouped(offset), lanes);
}

Html draw_sectors(const Request& request, std::string_view warp) {
  std::map<int64_t, Sector> sectors;
  for_each_in(request.lanes, [&](unsigned lane) {
    for (int64_t at = request.offset(lane); at < request.offset(lane) + request.bytes; ++at) {
      Sector& sector = sectors[at & -int64_t{kSectorBytes}];
      sector.lanes |= only(lane);
      sector.bytes |= 1U << (at & (kSectorBytes - 1));
    }
  });
  Html drawn;
  for (const auto& [offset, sector] : sectors)
    drawn += draw_sector(offset - sectors.begin()->first, sector);
  return Html(
      R"(<figure><figcaption>One request of one {}. Each box is a sector of {} bytes, which )"
      R"(moves whole. The lanes want the {} that are filled in, of {}.</figcaption>)"
      R"(<div class="sectors">{}</div></figure>)",
      warp, kSectorBytes, count_of(demand_on_sectors(request).bytes, "byte"),
      grouped(sectors.size() * kSectorBytes), drawn);
}

/// It shows the first of the groups of lanes that are served together.
Html draw_banks(const Request& request) {
  const unsigned width = lanes_in_a_pass(request.bytes);
  const LaneSet lanes = request.lanes & (only(width) - 1)
                                            << first_of(request.lanes) / width * width;
  std::set<int64_t> words;
  for_each_in(lanes, [&](unsigned lane) {
    for (int64_t at = request.offset(lane); at < request.offset(lane) + request.bytes; ++at)
      words.insert(at >> 2);
  });
  std::array<int, kBanks> depths{};
  Html drawn;
  for (const int64_t word : words) {
    const size_t bank = word & (kBanks - 1);
    const int pass = ++depths[bank];
    drawn += Html(R"(<i class="{}" style="grid-area:{}/{}"></i>)", pass > 1 ? "late" : "first",
                  pass, bank + 1);
  }
  return Html(R"(<figure><figcaption>The words that {} want at once. Each column is one of the {} )"
              R"(banks, which gives one word in a pass, and each of the {} rows is a pass.)"
              R"(</figcaption><div class="banks">{}</div></figure>)",
              count_of(std::popcount(lanes), "lane"), kBanks, std::ranges::max(depths), drawn);
}

}  // namespace

Html draw_worst_request(const KernelCost& kernel, const AccessCost& access) {
  if (access.traffic.worst_excess == 0)
    return {};
  return access.is_global() ? draw_sectors(access.traffic.worst, Words(kernel).warp)
                            : draw_banks(access.traffic.worst);
}

}  // namespace tenure::check
