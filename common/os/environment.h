#pragma once

// Typed environment variables. Letter case and surrounding spaces do not matter, and an empty
// variable is unset. A value that does not parse gets one warning that names it, and is unset too.

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

#include "common/os/process_wide.h"

namespace tenure::env {

/// The value exactly as given, for paths.
TENURE_PROCESS_WIDE std::optional<std::string> text(const char* name);
TENURE_PROCESS_WIDE std::optional<bool> flag(const char* name);
TENURE_PROCESS_WIDE std::optional<int64_t> integer(const char* name, int64_t least, int64_t most);
/// Bytes, with an optional unit such as K or MiB.
TENURE_PROCESS_WIDE std::optional<uint64_t> size(const char* name, uint64_t most = UINT64_MAX);
/// The index of the value among `words`, which are in lower case.
TENURE_PROCESS_WIDE std::optional<size_t> choice(const char* name,
                                                 std::initializer_list<std::string_view> words);

/// The warning, for a variable with a syntax of its own: "ignoring NAME=VALUE: expected ...".
TENURE_PROCESS_WIDE void reject(const char* name, std::string_view expected);

}  // namespace tenure::env
