#pragma once

// The text of each format of file. A merge takes what the file holds, which may be nothing, and
// gives what it is to hold. It throws nlohmann::json::exception if the file is of another shape.

#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

#include "check/report/tally.h"

namespace tenure {

using Json = nlohmann::ordered_json;

/// Bytes that are not UTF-8 become U+FFFD.
inline std::string dump(const Json& json, int indent = -1) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace) + '\n';
}

std::string merge_json_lines(std::string_view old_text, const Tally& tally);
std::string merge_sarif(std::string_view old_text, const Tally& tally, const std::string& program);

}  // namespace tenure
