#pragma once

// Target ids, such as "gfx90a:sramecc+:xnack-": a processor, and the features that are on or off.
// An image that leaves a feature out runs either way; a device that does lacks the feature.

#include <elf.h>

#include <optional>
#include <string>
#include <string_view>

#include "common/base/error.h"

namespace tenure {

/// What a code object was compiled for. A processor unknown to us is named by its number.
std::string amdgpu_target_id(const Elf64_Ehdr& header);

/// 4, 5, 6 and so on, as in clang's -mcode-object-version.
int amdgpu_code_object_version(const Elf64_Ehdr& header);

struct AmdgpuTarget {
  std::string processor;
  std::optional<bool> sramecc;
  std::optional<bool> xnack;

  /// Takes a target id, alone or after its triple as HSA gives it. Other features are ignored.
  static AmdgpuTarget parse(std::string_view id);
  std::string id() const;
};

/// Whether `device` can run `image`, or else why not, naming both.
Status check_amdgpu_target(const AmdgpuTarget& image, const AmdgpuTarget& device);

}  // namespace tenure
