#pragma once

#include "check/events/observer.h"

namespace tenure::check {

/// Tells two observers of everything, `listener` first. Only `judge`'s answers count, and only it
/// hears of the order of work and of mistakes.
std::unique_ptr<Observer> both(std::unique_ptr<Observer> listener, std::unique_ptr<Observer> judge);

}  // namespace tenure::check
