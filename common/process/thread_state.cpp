// What each thread must have once, though our libraries work on one another's objects.

#include <utility>

#include "common/process/call_in_progress.h"
#include "common/process/owner.h"

namespace tenure {
namespace {

constinit thread_local std::string_view releasing_device;

}  // namespace

[[gnu::tls_model(
    "initial-exec")]] constinit thread_local CallInProgress* CallInProgress::innermost = nullptr;

ReleasesOn::ReleasesOn(std::string_view device) : outer_(std::exchange(releasing_device, device)) {}

ReleasesOn::~ReleasesOn() { releasing_device = outer_; }

std::string_view ReleasesOn::device() { return releasing_device; }

}  // namespace tenure
