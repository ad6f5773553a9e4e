#include "common/base/source_text.h"

#include "common/base/error.h"
#include "common/base/fortran_names.h"
#include "common/base/text.h"

namespace tenure {
namespace {

std::string_view known(std::string_view field) { return field == "unknown" ? "" : field; }

/// Takes what follows the last semicolon, and the semicolon, off `text`.
std::string_view take_last_field(std::string_view& text) {
  const size_t separator = text.rfind(';');
  if (separator == std::string_view::npos)
    return std::exchange(text, {});
  const std::string_view field = text.substr(separator + 1);
  text = text.substr(0, separator);
  return field;
}

}  // namespace

// The form is ";EXPRESSION;FILE;LINE;COLUMN;;". flang swaps the first two.
std::string_view expression_of(const char* name) {
  if (name == nullptr || *name != ';')
    return {};
  const std::string_view rest = name + 1;
  const std::string_view first = rest.substr(0, rest.find(';'));
  if (!(is_fortran_file(first) || first.starts_with('/')) || first == rest)
    return known(first);
  // A member may look like such a file, as s.f does.
  const std::string_view after = rest.substr(first.size() + 1);
  const std::string_view second = after.substr(0, after.find(';'));
  return known(second.find('.') == std::string_view::npos && !second.empty() ? second : first);
}

std::string variable_of(std::string_view expression) {
  for (size_t open = 0; expression.ends_with(']') &&
                        (open = expression.rfind('[')) != std::string_view::npos &&
                        expression.find(':', open) != std::string_view::npos;)
    expression = expression.substr(0, open);
  // Fortran's sections are in parentheses.
  if (const size_t open = expression.rfind('(');
      expression.ends_with(')') && open != 0 &&
      expression.find(':', open) != std::string_view::npos)
    expression = expression.substr(0, open);
  return std::string(trim(expression));
}

// The form is ";FILE;FUNCTION;LINE;COLUMN;;". A path may hold semicolons, so it is read backwards.
SourcePlace SourcePlace::of(const char* construct) {
  std::string_view text = construct != nullptr ? construct : "";
  if (!text.starts_with(';') || !text.ends_with(";;") || text.size() < 3)
    return {};
  text = text.substr(1, text.size() - 3);
  SourcePlace place;
  place.column = parse_integer(take_last_field(text)).value_or(0);
  place.line = parse_integer(take_last_field(text)).value_or(0);
  take_last_field(text);
  place.file = known(text);
  return place;
}

std::string location_of(const char* construct) {
  const SourcePlace place = SourcePlace::of(construct);
  return place.file.empty() ? std::string() : fmt::format("{}:{}", place.file, place.line);
}

std::string describe_item(const char* name, Range range) {
  const std::string bytes = fmt::format("{} bytes at {:#x}", range.size(), range.begin);
  const std::string_view expression = expression_of(name);
  return expression.empty() ? "an item of " + bytes : fmt::format("'{}' ({})", expression, bytes);
}

}  // namespace tenure
