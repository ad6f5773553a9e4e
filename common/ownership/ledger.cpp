#include "common/ownership/ledger.h"

namespace tenure {

Ledger::Totals Ledger::totals() const {
  Totals totals;
  for (const Counts& counts : counts_) {
    for (size_t kind = 0; kind < kResourceKinds; ++kind) {
      totals[kind].acquired += counts.acquired[kind].load(std::memory_order_relaxed);
      totals[kind].released += counts.released[kind].load(std::memory_order_relaxed);
    }
  }
  return totals;
}

Ledger& ledger() {
  static constinit Ledger instance;
  return instance;
}

}  // namespace tenure
