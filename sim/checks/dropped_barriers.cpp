#include "sim/checks/dropped_barriers.h"

#include <bit>
#include <utility>

namespace tenure::sim::checks {

bool DroppedBarriers::is_beyond_judging(const Site& site, MemorySpace space) const {
  return space == MemorySpace::kShared && !shows_barriers(site) &&
         !sites_.locate(site).has_statement();
}

bool DroppedBarriers::precedes(const Site& site, const WarpAccess& access) {
  const Whereabouts& where = sites_.locate(site);
  const Address first = access.address(std::countr_zero(access.lanes));
  const bool is_uniform = !std::has_single_bit(access.lanes) &&
                          first == access.address(std::bit_width(access.lanes) - 1);
  const Seen last = std::exchange(last_, {&site, &where, is_uniform ? first : 0});
  if (last.site == nullptr || (shows_barriers(site) && shows_barriers(*last.site)))
    return false;
  const Whereabouts& before = *last.where;

  if (!where.outline || !before.outline) {
    // With no source, only an update that all lanes make is sure to be one step.
    const Whereabouts& known = where.outline ? where : before;
    if (known.outline)
      return known.outline->may_have_barrier_near(known.place.line);
    const bool is_update = !is_write(last.site->use) && is_uniform && last.uniform_address == first;
    return !is_update && (is_write(last.site->use) || is_write(site.use));
  }
  if (where.outline != before.outline || where.place.function != before.place.function)
    return true;
  if (!where.has_statement() || !before.has_statement())
    return where.outline->may_have_barrier_near(where.place.line);
  // A statement reads, and then writes.
  if (where.place.line == before.place.line && !is_write(last.site->use) && last.site != &site)
    return false;
  return where.outline->may_have_barrier_between(before.place.line, where.place.line);
}

}  // namespace tenure::sim::checks
