#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "common/base/bytes.h"
#include "common/base/error.h"

namespace tenure {

/// The family of devices that an image is for.
enum class Target { kHost, kNvidia, kAmd };

/// "x86-64", "NVIDIA" or "AMD".
std::string_view name_of(Target target);

/// This reads only the machine, and needs no libelf.
Result<Target> target_of_elf(Bytes file);
std::optional<Target> target_of_triple(std::string_view triple);
/// "gfx90a" for "amdgpu9.0a-amd-amdhsa". Empty for a triple that names no one processor.
std::string processor_in_triple(std::string_view triple);

}  // namespace tenure
