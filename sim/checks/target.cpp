#include "sim/checks/target.h"

#include <fmt/core.h>

#include "common/base/kernel_names.h"
#include "common/base/text.h"

namespace tenure::sim::checks {
namespace {

/// Compilers add to the name of a variable that they move into shared memory.
std::string source_name(std::string_view symbol) {
  symbol = symbol.substr(0, symbol.find("_$_"));
  if (const std::string_view stem = symbol.substr(0, symbol.find_last_not_of("0123456789") + 1);
      stem.ends_with("_shared"))
    symbol = stem.substr(0, stem.rfind('_'));
  const std::string name = kernel_title(symbol);
  return name.substr(name.rfind(':') + 1);
}

}  // namespace

Subject::Subject(const Shadow& shadow, MappingPtr mapping, uint64_t offset)
    : mapping(std::move(mapping)), storage(this->mapping ? this->mapping->device : shadow.base) {
  if (this->mapping) {
    variable = this->mapping->variable();
    element = this->mapping->name_at(shadow.base + offset, shadow.element_bytes());
    is_scalar = this->mapping->bytes <= 8;
  } else {
    is_scalar = shadow.bytes <= 8;
    element =
        fmt::format("byte {} of the {} at {:#x}", offset, format_size(shadow.bytes), shadow.base);
  }
}

Subject::Subject(const Touch& touch, uint64_t offset, const Team& team)
    : Subject(*touch.target.shadow, touch.target.mapping, offset) {
  if (touch.access.space != MemorySpace::kShared)
    return;
  const Team::SharedVariable shared = team.shared_variable_at(offset);
  variable = source_name(shared.name);
  is_scalar = shared.bytes == touch.access.bytes;
  if (variable.empty())
    element = fmt::format("byte {} of the team's shared memory", offset);
  else if (is_scalar)
    element = variable;
  else
    element = fmt::format("{}[{}]", variable,
                          (offset - shared.offset) / std::min(touch.access.bytes, 8U));
}

void Subject::explain_in(Finding& finding) const {
  if (mapping)
    mapping->explain_in(finding);
  finding.variable = variable;
}

}  // namespace tenure::sim::checks
