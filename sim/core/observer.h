#pragma once

// The checker's events, under the names that the software GPUs use.

#include "check/events/observer.h"
#include "sim/core/source_lines.h"
#include "sim/core/types.h"

namespace tenure::sim {

using check::CodeAddress;
using check::fill_as_unset;
using check::Footprint;
using check::KernelLaunch;
using check::KernelObserver;
using check::kUnsetWord;
using check::MemoryOrder;
using check::MemorySpace;
using check::Observer;
using check::Ordering;
using check::Past;
using check::Residency;
using check::Run;
using check::Scope;
using check::Team;
using check::TeamObserver;
using check::Transfer;
using check::UpdateKind;
using check::UpdateOutcome;
using check::Vendor;
using check::WarpAccess;
using check::WarpStep;

}  // namespace tenure::sim
