#pragma once

#include <mutex>
#include <vector>

#include "common/process/owner.h"
#include "runtime/data_environment.h"
#include "runtime/descriptor.h"

namespace tenure::runtime {

/// One library's image for one device. Thread-safe.
///
/// It is loaded when one of its own kernels or variables is first needed, and no sooner. So only
/// threads that use a library ever wait for it, and not one that is inside dlopen for another.
class Module {
 public:
  /// `contents` must outlive it.
  Module(DataEnvironment& environment, const Contents& contents, const tgt_image& image);

  DataEnvironment& environment() const { return environment_; }

  /// Maps those of its variables that are not mapped.
  void declare_variables();
  bool owns(const DeclaredVariable* variable) const;

  Result<void*> kernel(const char* name);

 private:
  struct Unload {
    using Handle = tgt_binary;
    static constexpr Resource kKind = Resource::kModule;
    Status operator()(tgt_binary binary) const {
      return plugin->check(plugin->extension->unload_image(binary));
    }
    const Plugin* plugin;
  };

  struct Variable final : DeclaredVariable {
    Variable(Module& module, const Contents::Variable& entry);
    Result<DeviceAddress> locate() override;

    Module& module;
    const Contents::Variable& entry;
    /// In the form of a list item's name.
    std::string label;
  };

  Result<tgt_binary> load();
  Result<DeviceAddress> find_symbol(tgt_binary binary, const Contents::Variable& entry) const;
  Status share_host_variables(tgt_binary binary) const;

  DataEnvironment& environment_;
  const Contents& contents_;
  const tgt_image image_;
  std::vector<Variable> variables_;
  std::mutex loading_;
  Owner<Unload> binary_;
};

}  // namespace tenure::runtime
