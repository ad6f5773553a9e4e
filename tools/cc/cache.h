#pragma once

#include <filesystem>
#include <functional>
#include <string_view>

#include "common/base/error.h"

namespace tenure::cc {

/// Gives the folder in `cache` that belongs to `key`. If there is none, `fill` is given an empty
/// one, which takes that place if it succeeds. Processes that want the same key wait for the first.
Result<std::filesystem::path> find_or_make(
    const std::filesystem::path& cache, std::string_view key,
    const std::function<Status(const std::filesystem::path&)>& fill);

}  // namespace tenure::cc
