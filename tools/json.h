#pragma once

// A heavy header, only for the commands that print JSON.

#include <nlohmann/json.hpp>
#include <string>

namespace tenure::tool {

using Json = nlohmann::ordered_json;

/// Names and paths need not be UTF-8, and the result is valid all the same.
inline std::string format_json(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace tenure::tool
