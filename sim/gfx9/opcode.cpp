#include "sim/gfx9/opcode.h"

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
  rows_.emplace_back(row).name = names_.emplace_back(row.name);
  const auto enter = [&](Processor processor) {
    index_[static_cast<int>(processor)][static_cast<int>(family)][row.number] = rows_.size();
  };
  if (!row.has(kOnlyGfx90a))
    enter(Processor::kGfx906);
  if (!row.has(kOnlyGfx906))
    enter(Processor::kGfx90a);
}

void OpcodeTable::add(Family family, std::span<const Opcode> rows) {
  for (const Opcode& row : rows)
    add(family, row);
}

}  // namespace tenure::sim::gfx9
