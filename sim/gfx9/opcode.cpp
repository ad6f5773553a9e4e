#include "sim/gfx9/opcode.h"

#include <algorithm>

#include "common/base/immortal.h"

namespace tenure::sim::gfx9 {
namespace {

struct CompleteTable : OpcodeTable {
  CompleteTable() {
    add_scalar_alu(*this);
    add_program_control(*this);
    add_vector_integer(*this);
    add_vector_float(*this);
    add_vector_compare(*this);
    add_vector_packed(*this);
    add_cross_lane(*this);
    add_memory_instructions(*this);
  }
};

/// AMD gives such opcodes an untyped suffix, but for a few that extend a sign.
bool moves_bits(std::string_view name) {
  return std::ranges::any_of(
      std::array{"_b16", "_b32", "_b64", "movk", "_bfe_", "_ashr", "_sext_"},
      [&](std::string_view part) { return name.find(part) != std::string_view::npos; });
}

}  // namespace

const OpcodeTable& OpcodeTable::get() {
  static const Immortal<CompleteTable> table;
  return *table;
}

const Opcode* OpcodeTable::find(Processor processor, Family family, unsigned number) const {
  const uint16_t entry = index_[static_cast<int>(processor)][static_cast<int>(family)][number];
  return entry == 0 ? nullptr : &rows_[entry - 1];
}

void OpcodeTable::add(Family family, const Opcode& row) {
  Opcode& added = rows_.emplace_back(row);
  added.name = names_.emplace_back(row.name);
  added.traits |= moves_bits(row.name) ? 0 : kComputes;
  const auto enter = [&](Processor processor) {
    index_[static_cast<int>(processor)][static_cast<int>(family)][row.number] = rows_.size();
  };
  if (!row.has(kFromGfx90a) && !row.has(kFromGfx942))
    enter(Processor::kGfx906);
  if (!row.has(kOnlyGfx906) && !row.has(kFromGfx942))
    enter(Processor::kGfx90a);
  if (!row.has(kOnlyGfx906) && !row.has(kBeforeGfx942))
    enter(Processor::kGfx942);
}

void OpcodeTable::add(Family family, std::span<const Opcode> rows) {
  for (const Opcode& row : rows)
    add(family, row);
}

}  // namespace tenure::sim::gfx9
