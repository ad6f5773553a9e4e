#pragma once

#include <memory>
#include <unordered_map>

#include "sim/ptx/image.h"
#include "sim/ptx/program.h"

namespace tenure::sim::ptx {

struct LinkOptions {
  /// A function that cannot be decoded spoils only the kernels that may reach it.
  bool defers_rejections = false;
  /// The same image on another device, whose managed variables are this one's too. It must outlive
  /// the launches of the result.
  const Program* twin = nullptr;
};

/// Resolves names across the image's modules, puts their variables in `device`'s memory, and
/// decodes every function that a kernel or a variable can reach. So a missing symbol or an
/// unsupported instruction in dead code is no error.
Result<std::unique_ptr<const Program>> link(const Image& image, Memory& memory, int device,
                                            LinkOptions options = {});

/// The state of link(), which also answers the questions of the function being built. Its errors
/// are Rejections.
class Linker {
 public:
  /// A variable's address is within its own space. A function's is generic.
  struct Symbol {
    Space space = Space::kGeneric;
    Address address = 0;
  };

  Linker(const Image& image, Program& program, int device, LinkOptions options);
  void link();

  /// Null if the name is no function's.
  const Function* find_function(size_t module, std::string_view name);
  Symbol find_symbol(size_t module, std::string_view name);
  /// For a variable that a function declares outside its frame.
  Symbol define_variable(size_t module, const syntax::Variable& variable);

  Slot constant(uint64_t bits);
  Program& program() { return program_; }

 private:
  struct Definition {
    size_t module = 0;
    syntax::Linkage linkage = syntax::Linkage::kInternal;
    const syntax::Variable* variable = nullptr;
    const syntax::Function* source = nullptr;
    SystemCall system_call = nullptr;
    Function* function = nullptr;  ///< Once it has been reached.
    std::optional<Symbol> symbol;  ///< Once it has an address.
  };
  using Table = std::map<std::string_view, Definition>;

  void declare(std::string_view name, const Definition& definition);
  Definition* find(size_t module, std::string_view name);
  Function& reach(std::string_view name, Definition& definition);
  Symbol place(Definition& definition);
  AllocationPtr allocate(AllocationSpec spec);
  void initialise(const Definition& definition, Allocation& allocation);
  void build(const Definition& definition);
  Needs needs_of(const Function& function) const;
  Kernel describe_kernel(const Definition& definition) const;

  const NeedsByFunction& needs_;
  Program& program_;
  const int device_;
  const LinkOptions options_;
  Table exported_;
  std::vector<Table> internal_;  ///< By module.
  std::unordered_map<uint64_t, Slot> constants_;
  // Work lists, which keep long chains of references off the stack.
  std::vector<const Definition*> unbuilt_;
  std::vector<std::pair<Definition, AllocationPtr>> uninitialised_;
};

}  // namespace tenure::sim::ptx
