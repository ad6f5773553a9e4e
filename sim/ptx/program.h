#pragma once

#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "sim/core/memory.h"
#include "sim/ptx/instruction.h"

namespace tenure::sim::ptx {

/// Bytes in a frame's local memory, or in a kernel's argument block.
struct Field {
  uint32_t offset = 0;
  uint32_t bytes = 0;
};

/// A function that the driver supplies. It runs for one lane.
using SystemCall = uint64_t (*)(Warp& warp, unsigned lane, std::span<const uint64_t> arguments);

struct Function {
  std::string name;
  SystemCall system_call = nullptr;
  size_t module = 0;
  std::vector<Instruction> code;
  uint32_t registers = kReservedSlots;
  /// The frame as the interpreter lays it out, with parameters and without saved registers.
  uint32_t frame_bytes = 0;
  uint32_t frame_alignment = 8;
  /// What a call takes of a thread's stack on hardware. Without a cubin it is an estimate.
  uint32_t stack_bytes = 0;
  std::vector<Field> parameters;
  std::vector<Field> results;

  // What it refers to, from which a kernel's needs follow.
  std::set<const Function*> callees;
  std::set<uint32_t> shared_stretches;
  bool calls_indirectly = false;
  /// It may wait for another thread by loading a volatile variable.
  bool waits_on_volatile = false;
  /// Why it has no code, if it was linked with LinkOptions::defers_rejections.
  std::string rejection;
};

struct CallSite {
  const Function* caller = nullptr;
  const Function* callee = nullptr;  ///< Null if the call is indirect.
  size_t resume_at = 0;              ///< In the caller's code.
  std::vector<Field> arguments;
  std::vector<Field> results;
};

struct Kernel {
  const Function* function = nullptr;
  /// An address that no other kernel has while an observer holds it.
  std::shared_ptr<const void> identity = std::make_shared<char>();
  uint32_t parameter_bytes = 0;
  uint64_t most_threads = 0;                  ///< Zero if it sets no limit.
  uint32_t most_registers = 0;                ///< Likewise.
  std::optional<uint32_t> machine_registers;  ///< Of each thread, if a cubin tells.
  /// Of all the functions that it may reach.
  std::set<uint32_t> shared_stretches;
  uint64_t shared_bytes = 0;
  uint64_t stack_bytes = 0;  ///< Without those that call themselves.
  bool is_of_cuda = false;   ///< It was written as a kernel, and not made of a directive.
  /// In CUDA a volatile access is no atomic one. But PTX and the hardware make it so, and older
  /// code relies on that for flags. So it counts as one in a kernel that may wait on such a
  /// variable.
  bool waits_on_volatile = false;
  std::string rejection;  ///< Unless it is empty, the kernel cannot be launched.
};

struct SharedVariable {
  std::string name;
  uint32_t bytes = 0;
};

/// The source of a line of one of the PTX modules, known or not, and then the calls that it was
/// inlined at. It owns what it needs, and is thread-safe.
using LineFinder = std::function<std::vector<SourceFrame>(size_t module, uint32_t ptx_line)>;

/// Linked modules, with their variables in one device's memory. It does not change once linked.
struct Program {
  explicit Program(Memory& memory) : memory(memory) {}
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;
  ~Program() {
    for (const AllocationPtr& allocation : allocations)
      memory.free(*allocation);
  }

  /// A function's address is that of its byte in this table.
  const Function* function_at(Address address) const {
    const uint64_t index = address - function_table;
    return index < addressed_functions.size() ? addressed_functions[index] : nullptr;
  }

  Memory& memory;
  std::vector<AllocationPtr> allocations;
  std::map<std::string, AllocationPtr, std::less<>> variables;
  std::map<std::string, Kernel, std::less<>> kernels;

  std::deque<Function> functions;
  std::deque<CallSite> call_sites;
  Address function_table = 0;
  std::vector<const Function*> addressed_functions;
  std::vector<Row> constants;
  std::vector<SharedVariable> shared_variables;  ///< By stretch.
  std::shared_ptr<const LineFinder> find_line;
};

}  // namespace tenure::sim::ptx
