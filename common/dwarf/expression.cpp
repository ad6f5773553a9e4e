#include "common/dwarf/expression.h"

#include <dwarf.h>
#include <sys/uio.h>
#include <unistd.h>

#include <span>
#include <vector>

namespace tenure {
namespace {

using Number = std::optional<int64_t>;

Number combine(uint8_t operation, int64_t a, int64_t b) {
  const auto left = static_cast<uint64_t>(a);
  switch (operation) {
    case DW_OP_plus: return left + b;
    case DW_OP_minus: return left - b;
    case DW_OP_mul: return left * b;
    case DW_OP_div: return b > 0 ? Number(a / b) : std::nullopt;
    case DW_OP_and: return a & b;
    case DW_OP_or: return a | b;
    case DW_OP_shl: return left << (b & 63);
    case DW_OP_shr: return left >> (b & 63);
    case DW_OP_shra: return a >> (b & 63);
    case DW_OP_eq: return a == b;
    case DW_OP_ne: return a != b;
    default: return std::nullopt;
  }
}

class Machine {
 public:
  Machine(Dwarf_Attribute& attribute, const StackFrame& frame, uint64_t object)
      : attribute_(attribute), frame_(frame), object_(object) {}

  std::optional<Evaluated> run(std::span<Dwarf_Op> operations) {
    bool is_value = false;
    for (Dwarf_Op& operation : operations) {
      const bool is_register = operation.atom >= DW_OP_reg0 && operation.atom <= DW_OP_reg31;
      is_value = is_register || operation.atom == DW_OP_stack_value;
      const Number result =
          is_register ? in_register(operation.atom - DW_OP_reg0, 0) : step(operation);
      if (!result)
        return std::nullopt;
      stack_.push_back(*result);
    }
    const Number top = pop();
    return top ? std::optional(Evaluated{static_cast<uint64_t>(*top), is_value}) : std::nullopt;
  }

 private:
  Number pop() {
    if (stack_.empty())
      return std::nullopt;
    const int64_t top = stack_.back();
    stack_.pop_back();
    return top;
  }

  static Number sum(std::optional<uint64_t> start, uint64_t offset) {
    return start ? Number(*start + offset) : std::nullopt;
  }

  Number in_register(size_t number, uint64_t offset) const {
    return number < frame_.registers.size() ? sum(frame_.registers[number], offset) : std::nullopt;
  }

  Number in_address_table(Dwarf_Op& operation) const {
    Dwarf_Attribute entry;
    Dwarf_Addr address = 0;
    if (dwarf_getlocation_attr(&attribute_, &operation, &entry) != 0 ||
        dwarf_formaddr(&entry, &address) != 0)
      return std::nullopt;
    return frame_.bias + address;
  }

  /// Takes the operands off the stack, and gives what is to be put there.
  Number step(Dwarf_Op& operation) {
    const uint8_t atom = operation.atom;
    if (atom >= DW_OP_lit0 && atom <= DW_OP_lit31)
      return atom - DW_OP_lit0;
    if (atom >= DW_OP_const1u && atom <= DW_OP_consts)
      return operation.number;
    if (atom >= DW_OP_breg0 && atom <= DW_OP_breg31)
      return in_register(atom - DW_OP_breg0, operation.number);
    switch (atom) {
      case DW_OP_addr: return frame_.bias + operation.number;
      case DW_OP_addrx: return in_address_table(operation);
      case DW_OP_fbreg: return sum(frame_.base, operation.number);
      case DW_OP_call_frame_cfa: return frame_.start;
      case DW_OP_push_object_address: return object_;
      default: break;
    }
    const Number top = pop();
    if (!top)
      return std::nullopt;
    switch (atom) {
      case DW_OP_stack_value: return top;
      case DW_OP_plus_uconst: return *top + operation.number;
      case DW_OP_deref: return peek(*top);
      case DW_OP_deref_size: return peek(*top, operation.number);
      case DW_OP_neg: return combine(DW_OP_minus, 0, *top);
      case DW_OP_dup: return stack_.emplace_back(*top);
      default: break;
    }
    const Number below = pop();
    return below ? combine(atom, *below, *top) : std::nullopt;
  }

  Dwarf_Attribute& attribute_;
  const StackFrame& frame_;
  const uint64_t object_;
  std::vector<int64_t> stack_;
};

}  // namespace

std::optional<Evaluated> evaluate(Dwarf_Attribute* attribute, const StackFrame& frame,
                                  uint64_t object) {
  Dwarf_Op* operations = nullptr;
  size_t count = 0;
  if (dwarf_getlocation_addr(attribute, frame.code - frame.bias, &operations, &count, 1) != 1)
    return std::nullopt;
  return Machine(*attribute, frame, object).run({operations, count});
}

std::optional<int64_t> peek(uint64_t address, size_t bytes) {
  uint64_t word = 0;
  const iovec to{&word, bytes};
  const iovec from{reinterpret_cast<void*>(address), bytes};
  // The kernel makes the copy, so a page that may not be read is an error and not a signal.
  if (bytes == 0 || bytes > sizeof word ||
      process_vm_readv(getpid(), &to, 1, &from, 1, 0) != static_cast<ssize_t>(bytes))
    return std::nullopt;
  const size_t spare_bits = 8 * (sizeof word - bytes);
  return static_cast<int64_t>(word << spare_bits) >> spare_bits;
}

}  // namespace tenure
