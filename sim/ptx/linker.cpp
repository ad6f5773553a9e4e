#include "sim/ptx/linker.h"

#include <algorithm>
#include <cstring>

#include "common/base/kernel_names.h"
#include "sim/ptx/addresses.h"
#include "sim/ptx/function_builder.h"
#include "sim/ptx/rejection.h"
#include "sim/ptx/system_calls.h"
#include "sim/ptx/waiting_loops.h"

namespace tenure::sim::ptx {
namespace {

using syntax::Linkage;

constexpr size_t kMostConstants = 1 << 20;

struct OutOfMemory {};

}  // namespace

Result<std::unique_ptr<const Program>> link(const Image& image, Memory& memory, int device,
                                            LinkOptions options) {
  auto program = std::make_unique<Program>(memory);
  try {
    Linker(image, *program, device, options).link();
  } catch (const Rejection& rejection) {
    return fail("{}", rejection.reason);
  } catch (const OutOfMemory&) {
    return fail(Error::Kind::kOutOfMemory, "the module's variables do not fit in device memory");
  }
  return program;
}

Linker::Linker(const Image& image, Program& program, int device, LinkOptions options)
    : needs_(image.needs),
      program_(program),
      device_(device),
      options_(options),
      internal_(image.modules.size()) {
  program_.find_line = std::make_shared<LineFinder>(image.find_line);
  program_.shared_variables = {{}, {"dynamic shared memory"}};
  constant(0);           // kZeroSlot
  constant(UINT64_MAX);  // kAllOnesSlot

  size_t functions = 0;
  for (const auto& [name, call] : system_calls()) {
    declare(name, {.linkage = Linkage::kExtern, .system_call = call});
    ++functions;
  }
  for (size_t module = 0; module < image.modules.size(); ++module) {
    for (const syntax::Variable& v : image.modules[module].variables)
      if (v.linkage != Linkage::kExtern || v.space == Space::kShared)
        declare(v.name, {.module = module, .linkage = v.linkage, .variable = &v});
    for (const syntax::Function& f : image.modules[module].functions)
      if (!f.body.empty())
        declare(f.name, {.module = module, .linkage = f.linkage, .source = &f});
    functions += image.modules[module].functions.size();
  }
  for (size_t module = 0; module < image.modules.size(); ++module) {
    const syntax::Module& source = image.modules[module];
    for (const syntax::Function& f : source.functions) {
      const auto alias = source.aliases.find(f.name);
      if (const Definition* target =
              alias != source.aliases.end() ? find(module, alias->second) : nullptr)
        declare(f.name, {.module = module, .linkage = f.linkage, .source = target->source});
    }
  }
  program_.function_table = allocate({.bytes = functions, .writable = false, .name = "code"})->base;
}

void Linker::link() {
  std::vector<const Definition*> kernels;
  const auto publish = [&](Table& table) {
    for (auto& [name, definition] : table) {
      if (definition.variable != nullptr && !has_window(definition.variable->space)) {
        program_.variables.emplace(name, program_.memory.find(place(definition).address));
      } else if (definition.source != nullptr && definition.source->is_kernel) {
        reach(name, definition);
        kernels.push_back(&definition);
      }
    }
  };
  publish(exported_);
  std::ranges::for_each(internal_, publish);

  while (!unbuilt_.empty() || !uninitialised_.empty()) {
    for (const Definition* definition : std::exchange(unbuilt_, {}))
      build(*definition);
    for (const auto& [definition, allocation] : std::exchange(uninitialised_, {}))
      initialise(definition, *allocation);
  }
  for (const Definition* kernel : kernels)
    program_.kernels.emplace(kernel->function->name, describe_kernel(*kernel));
}

void Linker::declare(std::string_view name, const Definition& definition) {
  Table& table =
      definition.linkage == Linkage::kInternal ? internal_[definition.module] : exported_;
  const auto [entry, is_new] = table.emplace(name, definition);
  const Linkage known = entry->second.linkage;
  if (definition.linkage > known)
    entry->second = definition;
  else if (!is_new && definition.linkage == known &&
           (known == Linkage::kVisible || known == Linkage::kInternal))
    reject("{} is defined twice", name);
}

Linker::Definition* Linker::find(size_t module, std::string_view name) {
  for (Table* table : {&internal_[module], &exported_})
    if (const auto found = table->find(name); found != table->end())
      return &found->second;
  return nullptr;
}

const Function* Linker::find_function(size_t module, std::string_view name) {
  Definition* const definition = find(module, name);
  if (definition == nullptr || (definition->source == nullptr && !definition->system_call))
    return nullptr;
  if (definition->source != nullptr && definition->source->is_kernel)
    reject("the kernel {} cannot be called", name);
  return &reach(name, *definition);
}

Function& Linker::reach(std::string_view name, Definition& definition) {
  if (definition.function == nullptr) {
    definition.function =
        &program_.functions.emplace_back(Function{.name = std::string(name),
                                                  .system_call = definition.system_call,
                                                  .module = definition.module});
    if (definition.source != nullptr)
      unbuilt_.push_back(&definition);
  }
  return *definition.function;
}

Linker::Symbol Linker::find_symbol(size_t module, std::string_view name) {
  Definition* const definition = find(module, name);
  if (definition == nullptr)
    reject("{} is not defined{}", name,
           name.starts_with("__kmpc_") ? ": part of the device runtime was assembled without its "
                                         "PTX, so compile with -foffload-lto"
                                       : "");
  if (definition->variable != nullptr)
    return place(*definition);
  if (!definition->symbol) {
    definition->symbol = {Space::kGeneric,
                          program_.function_table + program_.addressed_functions.size()};
    // A kernel has an address, but nothing can call it.
    const bool is_kernel = definition->source != nullptr && definition->source->is_kernel;
    program_.addressed_functions.push_back(is_kernel ? nullptr : find_function(module, name));
  }
  return *definition->symbol;
}

Linker::Symbol Linker::define_variable(size_t module, const syntax::Variable& variable) {
  Definition definition{.module = module, .variable = &variable};
  return place(definition);
}

Linker::Symbol Linker::place(Definition& definition) {
  if (definition.symbol)
    return *definition.symbol;
  const syntax::Variable& variable = *definition.variable;
  const std::string name(variable.name);
  Address address = 0;
  if (variable.space == Space::kShared && variable.linkage == Linkage::kExtern) {
    address = kDynamicSharedStretch * kSharedStride;
  } else if (variable.space == Space::kShared) {
    if (variable.bytes >= kSharedStride)
      reject("{} is larger than shared memory", name);
    if (program_.shared_variables.size() == kMostSharedStretches)
      reject("there are more shared variables than the limit of {}", kMostSharedStretches);
    address = program_.shared_variables.size() * kSharedStride;
    program_.shared_variables.push_back({name, static_cast<uint32_t>(variable.bytes)});
  } else if (variable.is_managed && options_.twin != nullptr &&
             options_.twin->variables.contains(name)) {
    address = options_.twin->variables.at(name)->base;
  } else if (!has_window(variable.space)) {
    AllocationPtr allocation = allocate({
        .kind = variable.is_managed ? MemoryKind::kManaged : MemoryKind::kModule,
        .bytes = variable.bytes,
        .alignment = std::max<uint64_t>(variable.alignment, 256),
        .also_accessible = variable.is_managed ? kAllDevices : 0,
        .writable = variable.space != Space::kConst,
        .name = name,
    });
    address = allocation->base;
    uninitialised_.emplace_back(definition, std::move(allocation));
  } else {
    reject("{} must be declared in a function", name);
  }
  return definition.symbol.emplace(variable.space, address);
}

AllocationPtr Linker::allocate(AllocationSpec spec) {
  if (spec.kind == MemoryKind::kDevice)
    spec.kind = MemoryKind::kModule;
  spec.device = device_;
  AllocationPtr allocation = program_.memory.allocate(std::move(spec));
  if (!allocation)
    throw OutOfMemory{};
  return program_.allocations.emplace_back(std::move(allocation));
}

void Linker::initialise(const Definition& definition, Allocation& allocation) {
  const syntax::Variable& variable = *definition.variable;
  if (variable.is_managed)
    std::memset(allocation.data, 0, allocation.bytes);
  std::ranges::copy(variable.initial, allocation.data);
  for (const syntax::Reference& reference : variable.references) {
    const Symbol symbol = find_symbol(definition.module, reference.name);
    if (has_window(symbol.space))
      reject("the address of {} cannot initialise {}", reference.name, variable.name);
    const uint64_t value = (symbol.address + reference.addend) >> reference.shift;
    std::memcpy(allocation.data + reference.offset, &value, size_of(variable.type));
  }
}

Slot Linker::constant(uint64_t bits) {
  const auto index = static_cast<uint32_t>(program_.constants.size());
  const auto [entry, is_new] = constants_.emplace(bits, Slot{Slot::kConstants, index});
  if (is_new) {
    if (index == kMostConstants)
      reject("there are more distinct constants than the limit of {}", kMostConstants);
    program_.constants.emplace_back().fill(bits);
  }
  return entry->second;
}

void Linker::build(const Definition& definition) {
  Function& function = *definition.function;
  try {
    FunctionBuilder(*this, *definition.source, function).build();
  } catch (const Rejection& rejection) {
    if (!options_.defers_rejections)
      throw;
    function.rejection = rejection.reason;
  }
  function.waits_on_volatile = may_wait_on_volatile(*definition.source);
  // Even an empty frame takes room, for a return address.
  function.stack_bytes =
      needs_of(function).stack_bytes.value_or(function.frame_bytes + function.frame_alignment);
}

Needs Linker::needs_of(const Function& function) const {
  const auto found = needs_.find(function.name);
  return found != needs_.end() ? found->second : Needs{};
}

Kernel Linker::describe_kernel(const Definition& definition) const {
  Kernel kernel{.function = definition.function,
                .most_threads = definition.source->most_threads,
                .most_registers = definition.source->most_registers,
                .machine_registers = needs_of(*definition.function).registers,
                .is_of_cuda = is_cuda_kernel(definition.function->name)};
  if (const std::vector<Field>& parameters = kernel.function->parameters; !parameters.empty())
    kernel.parameter_bytes = parameters.back().offset + parameters.back().bytes;

  std::set<const Function*> reached{nullptr};
  bool has_indirect_calls = false;
  for (std::vector<const Function*> pending{kernel.function}; !pending.empty();) {
    const Function* const function = pending.back();
    pending.pop_back();
    if (!reached.insert(function).second)
      continue;
    kernel.waits_on_volatile |= function->waits_on_volatile;
    if (kernel.rejection.empty())
      kernel.rejection = function->rejection;
    if (!function->callees.contains(function))
      kernel.stack_bytes += function->stack_bytes;
    kernel.shared_stretches.insert(function->shared_stretches.begin(),
                                   function->shared_stretches.end());
    pending.insert(pending.end(), function->callees.begin(), function->callees.end());
    if (function->calls_indirectly && !std::exchange(has_indirect_calls, true))
      pending.insert(pending.end(), program_.addressed_functions.begin(),
                     program_.addressed_functions.end());
  }
  for (const uint32_t stretch : kernel.shared_stretches)
    kernel.shared_bytes += program_.shared_variables[stretch].bytes;
  return kernel;
}

}  // namespace tenure::sim::ptx
