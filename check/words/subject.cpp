#include "check/words/subject.h"

#include <fmt/core.h>

#include "common/base/kernel_names.h"
#include "common/base/text.h"

namespace tenure::check {

/// Compilers add to the name of a variable that they move into shared memory.
std::string source_name(std::string_view symbol) {
  symbol = symbol.substr(0, symbol.find("_$_"));
  if (const std::string_view stem = symbol.substr(0, symbol.find_last_not_of("0123456789") + 1);
      stem.ends_with("_shared"))
    symbol = stem.substr(0, stem.rfind('_'));
  const std::string name = kernel_title(symbol);
  return name.substr(name.rfind(':') + 1);
}

uint32_t Storage::element_bytes() const {
  const uint64_t seen = sizes_;
  const uint32_t least = std::countr_zero(seen);
  // Wider accesses are vectors, unless they are of a size that a member could have.
  const bool is_mixed = least < 4 ? !std::has_single_bit(seen) : least == 4 && (seen >> 8 & 1) != 0;
  return least <= 8 && !is_mixed ? least : 0;
}

Subject::Subject(const Storage& storage, MappingPtr mapping, uint64_t offset)
    : mapping(std::move(mapping)), identity(this->mapping ? this->mapping->device : storage.base) {
  if (this->mapping) {
    variable = this->mapping->variable();
    element = this->mapping->name_at(storage.base + offset, storage.element_bytes());
    is_scalar = this->mapping->bytes <= 8;
  } else {
    is_scalar = storage.bytes <= 8;
    element =
        fmt::format("byte {} of the {} at {:#x}", offset, format_size(storage.bytes), storage.base);
  }
}

Subject::Subject(const Team& team, uint64_t offset, uint32_t bytes) {
  const Team::SharedVariable shared = team.shared_variable_at(offset);
  identity = shared.offset;
  variable = source_name(shared.name);
  is_scalar = shared.bytes == bytes;
  if (variable.empty())
    element = fmt::format("byte {} of the team's shared memory", offset);
  else if (is_scalar)
    element = variable;
  else
    element = fmt::format("{}[{}]", variable, (offset - shared.offset) / std::min(bytes, 8U));
}

void Subject::explain_in(Finding& finding) const {
  if (mapping)
    mapping->explain_in(finding);
  finding.variable = variable;
}

}  // namespace tenure::check
