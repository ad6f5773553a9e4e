#include "runtime/info.h"

#include "runtime/source_text.h"

namespace tenure::runtime {
namespace {

std::string_view clause_name(MapType type) {
  if (type.any(MapType::kAttach))
    return "attach";
  if (type.any(MapType::kLiteral) || type.all(MapType::kPrivate | MapType::kTo))
    return "firstprivate";
  if (type.any(MapType::kPrivate))
    return "private";
  if (type.all(MapType::kTo | MapType::kFrom))
    return "tofrom";
  if (type.any(MapType::kTo))
    return "to";
  if (type.any(MapType::kFrom))
    return "from";
  if (type.any(MapType::kDelete))
    return "delete";
  return type.any(MapType::kReturnAddress) ? "use_address" : "alloc";
}

}  // namespace

std::string info_line(int device, std::string_view text) {
  return fmt::format("omptarget device {} info: {}\n", device, text);
}

std::string_view info_name(const char* name) {
  const std::string_view expression = expression_of(name);
  return expression.empty() ? "unknown" : expression;
}

void print_clauses(int device, std::string_view activity, const char* construct,
                   const Clauses& clauses) {
  const std::string location = location_of(construct);
  std::string text =
      info_line(device, fmt::format("{} at {} with {} arguments:", activity,
                                    location.empty() ? "unknown" : location, clauses.count));
  for (size_t index = 0; index < clauses.count; ++index) {
    const MapType type = clauses.type(index);
    text += info_line(device, fmt::format("{}({})[{}]{}", clause_name(type),
                                          info_name(clauses.name(index)), clauses.sizes[index],
                                          type.any(MapType::kImplicit) ? " (implicit)" : ""));
  }
  print_verbatim(text);
}

}  // namespace tenure::runtime
