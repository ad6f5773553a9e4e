#pragma once

#include <string_view>

#include "common/image/elf_file.h"

namespace tenure {

/// Whether an AMD code object's code or data takes the address of one of its variables. It errs
/// towards yes. A variable that is kept only for the host's sake gets no.
bool amdgpu_may_use(const ElfFile& code_object, std::string_view variable);

}  // namespace tenure
