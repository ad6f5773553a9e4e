#pragma once

// libomp runs `nowait` regions on its helper threads, and hands each new one to whichever team a
// helper is in at that moment. If a region has started teams there, libomp aborts or crashes. So
// each helper has a thread that stands in for it while a region runs.

#include <functional>

#include "common/base/error.h"

namespace tenure::host {

/// Runs `region` on the calling thread's stand-in, and waits for it.
Status run_on_stand_in(const std::function<Status()>& region);

}  // namespace tenure::host
