#include "common/ownership/owner.h"

namespace tenure {

void report_failed_release(Resource kind, const Error& error) {
  if (error.kind == Error::Kind::kDriverGone)
    ledger().note_driver_gone();
  report_failure(fail(error, "releasing the {}{}{}", name_of(kind),
                      ReleasesOn::device().empty() ? "" : " on ", ReleasesOn::device()));
}

}  // namespace tenure
