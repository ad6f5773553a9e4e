// Each thread has this once, though our libraries release one another's objects.

#include <utility>

#include "common/ownership/owner.h"

namespace tenure {
namespace {

constinit thread_local std::string_view releasing_device;

}  // namespace

ReleasesOn::ReleasesOn(std::string_view device) : outer_(std::exchange(releasing_device, device)) {}

ReleasesOn::~ReleasesOn() { releasing_device = outer_; }

std::string_view ReleasesOn::device() { return releasing_device; }

}  // namespace tenure
