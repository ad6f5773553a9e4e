#pragma once

#include <cstring>
#include <span>

#include "common/base/error.h"
#include "common/device/types.h"

namespace tenure::host {

/// A function of any number of pointer-sized parameters, which is what clang makes of a region.
using Function = void();

inline uintptr_t word_of(const Argument& argument) {
  uintptr_t word = 0;
  std::memcpy(&word, argument.value, sizeof word);
  return word;
}

Status call(Function* function, std::span<const Argument> arguments);

}  // namespace tenure::host
