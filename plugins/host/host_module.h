#pragma once

#include "common/device/backend.h"
#include "plugins/host/host_call.h"

namespace tenure::host {

class Kernel final : public backend::Kernel {
 public:
  Kernel(std::string name, Function* function)
      : backend::Kernel({std::move(name)}), function_(function) {}
  Function* function() const { return function_; }

 private:
  Function* const function_;
};

/// Loads a private copy of a shared object for one device, from memory.
Result<std::unique_ptr<backend::Module>> load_module(const ElfFile& elf, int ordinal);

}  // namespace tenure::host
