#include "common/ownership/ledger.h"

#include "common/ownership/owner.h"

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

void report_failed_release(Resource kind, const Error& error) {
  if (error.kind == Error::Kind::kDriverGone)
    ledger().note_driver_gone();
  report_failure(fail(error, "releasing the {}{}{}", name_of(kind),
                      releasing_device().empty() ? "" : " on ", releasing_device()));
}

}  // namespace tenure
