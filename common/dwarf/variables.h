#pragma once

// Which of this process's variables holds some bytes, by the debug information of one of its files.

#include <map>
#include <optional>
#include <vector>

#include "common/base/named_data.h"
#include "common/dwarf/expression.h"

namespace tenure {

struct WantedData {
  Range range;
  /// If it is not empty, other names for the same bytes are passed over.
  std::string_view name;
};

/// It follows pointers, descriptors and components. For one thread at a time.
class Variables {
 public:
  /// `dwarf` may be null, and must outlive this.
  explicit Variables(Dwarf* dwarf) : dwarf_(dwarf) {}

  std::optional<NamedData> find_local(const WantedData& wanted, StackFrame frame);
  std::optional<NamedData> find_global(const WantedData& wanted, uint64_t bias);

 private:
  /// What can be seen at an instruction, innermost first.
  struct Scope {
    std::optional<Dwarf_Die> function;
    std::vector<Dwarf_Die> variables;
  };

  const Scope& scope_at(uint64_t address);

  Dwarf* const dwarf_;
  std::map<uint64_t, Scope> scopes_;
  std::optional<std::vector<Dwarf_Die>> globals_;
};

}  // namespace tenure
