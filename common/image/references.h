#pragma once

#include <string_view>

#include "common/image/image.h"

namespace tenure {

/// Whether a GPU image's code or data takes the address of one of its variables. It errs towards
/// yes. A variable that is kept only for the host's sake gets no.
bool may_use(const Image& image, std::string_view variable);

}  // namespace tenure
