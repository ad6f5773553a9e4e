#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tenure {

std::string_view trim(std::string_view text);
std::string to_lower(std::string_view text);

/// The non-empty pieces between any of `separators`.
std::vector<std::string_view> split(std::string_view text, std::string_view separators);
std::string join(std::span<const std::string> pieces, std::string_view separator);

/// These take the whole text, in any letter case and with spaces around it.
std::optional<bool> parse_flag(std::string_view text);
std::optional<int64_t> parse_integer(std::string_view text);
/// A count of bytes, with an optional binary unit: "4096", "64k", "2 GiB".
std::optional<uint64_t> parse_size(std::string_view text);

/// "512 bytes", "1.5 MiB".
std::string format_size(uint64_t bytes);

}  // namespace tenure
