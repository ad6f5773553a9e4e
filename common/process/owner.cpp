#include "common/process/owner.h"

namespace tenure {
namespace {

constinit thread_local std::string_view releasing_device;

}  // namespace

ReleasesOn::ReleasesOn(std::string_view device) : outer_(std::exchange(releasing_device, device)) {}

ReleasesOn::~ReleasesOn() { releasing_device = outer_; }

void report_failed_release(Resource kind, const Error& error) {
  if (error.kind == Error::Kind::kDriverGone)
    ledger().note_driver_gone();
  report_failure(fail(error, "releasing the {}{}{}", name_of(kind),
                      releasing_device.empty() ? "" : " on ", releasing_device));
}

}  // namespace tenure
