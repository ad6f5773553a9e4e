#pragma once

#include <span>

#include "common/basics/error.h"
#include "common/device/types.h"

namespace tenure::host {

/// A function of any number of pointer-sized parameters, which is what clang makes of a region.
using Function = void();

Status call(Function* function, std::span<const Argument> arguments);

}  // namespace tenure::host
