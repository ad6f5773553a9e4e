#pragma once

#include <string>
#include <string_view>

namespace tenure {

inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

/// From the first `before` to the next `after`, or to the end. It is empty if there is no `before`.
inline std::string_view between(std::string_view text, std::string_view before,
                                std::string_view after) {
  const size_t start = text.find(before);
  if (start == std::string_view::npos)
    return {};
  text.remove_prefix(start + before.size());
  return text.substr(0, text.find(after));
}

/// `from` is not empty.
inline std::string replace_all(std::string_view text, std::string_view from, std::string_view to) {
  std::string replaced;
  for (size_t at = 0; (at = text.find(from)) != std::string_view::npos;
       text.remove_prefix(at + from.size()))
    replaced.append(text.substr(0, at)).append(to);
  return replaced.append(text);
}

}  // namespace tenure
