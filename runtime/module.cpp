#include "runtime/module.h"

#include "runtime/queue.h"

namespace tenure::runtime {

Module::Variable::Variable(Module& module, const Contents::Variable& entry)
    : module(module), entry(entry), label(fmt::format(";{};", entry.name)) {}

Result<DeviceAddress> Module::Variable::locate() {
  const DeviceAddress symbol = TENURE_TRY(module.find_symbol(TENURE_TRY(module.load()), entry));
  if (!entry.is_function)
    return symbol;
  DeviceAddress function{};
  Queue queue(module.environment_.device());
  TENURE_TRY(queue.to_host(Range::of(&function, sizeof function), symbol, label.c_str()));
  TENURE_TRY(queue.wait());
  return function;
}

Module::Module(DataEnvironment& environment, const Contents& contents, const tgt_image& image)
    : environment_(environment), contents_(contents), image_(image) {
  variables_.reserve(contents.variables.size());
  for (const Contents::Variable& entry : contents.variables)
    variables_.emplace_back(*this, entry);
}

void Module::declare_variables() {
  for (Variable& variable : variables_)
    environment_.declare(variable.entry.host, variable.label.c_str(), variable);
}

bool Module::owns(const DeclaredVariable* variable) const {
  return variable != nullptr && &static_cast<const Variable*>(variable)->module == this;
}

Result<void*> Module::kernel(const char* name) {
  const Plugin& plugin = environment_.device().plugin();
  void* kernel = nullptr;
  TENURE_TRY(plugin.check(plugin.get_function(TENURE_TRY(load()), name, &kernel)));
  return kernel;
}

Result<tgt_binary> Module::load() {
  const std::lock_guard lock(loading_);
  if (binary_)
    return binary_.get();
  Device& device = environment_.device();
  TENURE_TRY(device.start());
  const Plugin& plugin = device.plugin();
  tgt_binary handle{};
  TENURE_TRY(plugin.check(
      plugin.extension->load_image(device.index(), &image_, contents_.compiler_version, &handle)));
  Owner<Unload> binary(handle, {&plugin});
  if (requirements.unified_shared_memory())
    TENURE_TRY(share_host_variables(handle));
  binary_ = std::move(binary);
  return handle;
}

Result<DeviceAddress> Module::find_symbol(tgt_binary binary,
                                          const Contents::Variable& entry) const {
  const Plugin& plugin = environment_.device().plugin();
  void* address = nullptr;
  TENURE_TRY(plugin.check(plugin.get_global(
      binary, entry.is_function ? sizeof(void*) : entry.host.size(), entry.name, &address)));
  return device_address(address);
}

/// Under unified shared memory the image's variables are pointers, which must point to the host's.
Status Module::share_host_variables(tgt_binary binary) const {
  Queue queue(environment_.device());
  for (const Variable& variable : variables_) {
    // The compiler may have dropped a variable that no kernel uses.
    const Result<DeviceAddress> symbol = find_symbol(binary, variable.entry);
    if (symbol && !variable.entry.is_function)
      TENURE_TRY(queue.to_device(*symbol, variable.entry.host, variable.label.c_str()));
  }
  return queue.wait();
}

}  // namespace tenure::runtime
