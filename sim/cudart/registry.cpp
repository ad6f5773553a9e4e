#include "sim/cudart/registry.h"

#include "common/base/immortal.h"
#include "sim/cudart/contexts.h"

namespace tenure::sim::cudart {
namespace {

using Loaded = Registry::Image::Loaded;

unsigned long long id_of_current_context() {
  unsigned long long id = 0;
  check(cuCtxGetId(nullptr, &id));
  return id;
}

/// A module in a context that the program has made goes with that context. A kernel's fault, which
/// these calls may return, does not keep them from their work.
void unload(const Loaded& loaded) {
  if (!contexts().holds(loaded.context) || cuCtxPushCurrent_v2(loaded.context) != CUDA_SUCCESS)
    return;
  cuCtxSynchronize();
  cuModuleUnload(loaded.module);
  cuCtxPopCurrent_v2(nullptr);
}

}  // namespace

Registry& registry() { return immortal<Registry>(); }

Registry::Image& Registry::add_image(cuda::ProgramImage code) {
  const std::lock_guard lock(mutex_);
  return images_.emplace_back(code);
}

void Registry::remove_image(Image& image) {
  std::unique_lock lock(mutex_);
  const auto modules = std::move(image.modules);
  std::erase_if(symbols_, [&](const auto& known) { return known.second.image == &image; });
  images_.remove_if([&](const Image& known) { return &known == &image; });
  lock.unlock();
  for (const auto& [id, loaded] : modules)
    unload(loaded);
}

void Registry::add_symbol(Image& image, const void* stand_in, const char* name) {
  const std::lock_guard lock(mutex_);
  symbols_.emplace(stand_in, Symbol{&image, name});
}

void Registry::add_managed_variable(Image& image, void** pointer, const char* name) {
  const std::lock_guard lock(mutex_);
  image.managed_variables.emplace_back(pointer, name);
}

std::optional<Registry::Symbol> Registry::find(const void* stand_in) {
  const std::lock_guard lock(mutex_);
  if (const auto found = symbols_.find(stand_in); found != symbols_.end())
    return found->second;
  for (Image& image : images_)
    for (const auto& [pointer, name] : image.managed_variables)
      if (stand_in != nullptr && (*pointer == stand_in || pointer == stand_in))
        return Symbol{&image, name};
  return std::nullopt;
}

const char* Registry::name_of(const void* stand_in) {
  const std::optional<Symbol> symbol = find(stand_in);
  return symbol ? symbol->name : nullptr;
}

CUfunction Registry::function_of(const void* stand_in) {
  const std::optional<Symbol> symbol = find(stand_in);
  if (!symbol)
    throw Failure{cudaErrorInvalidDeviceFunction};
  CUfunction function = nullptr;
  const CUresult status = cuModuleGetFunction(&function, load(*symbol->image), symbol->name);
  require(status != CUDA_ERROR_NOT_FOUND, cudaErrorInvalidDeviceFunction);
  check(status);
  return function;
}

Registry::Variable Registry::variable_of(const void* stand_in) {
  const std::optional<Symbol> symbol = find(stand_in);
  if (!symbol)
    throw Failure{cudaErrorInvalidSymbol};
  Variable variable;
  const CUresult status =
      cuModuleGetGlobal_v2(&variable.address, &variable.bytes, load(*symbol->image), symbol->name);
  require(status != CUDA_ERROR_NOT_FOUND, cudaErrorInvalidSymbol);
  check(status);
  return variable;
}

CUmodule Registry::load(Image& image) {
  const CUcontext context = enter_context();
  const unsigned long long id = id_of_current_context();
  const std::lock_guard lock(mutex_);
  if (!image.modules.contains(id)) {
    CUmodule module = nullptr;
    check(tenure_cuda_load(&module, image.code, image.home));
    image.modules[id] = {context, module};
  }
  const CUmodule module = image.modules[id].module;
  if (image.home == nullptr && !image.managed_variables.empty()) {
    for (const auto& [pointer, name] : image.managed_variables) {
      CUdeviceptr address = 0;
      check(cuModuleGetGlobal_v2(&address, nullptr, module, name));
      *pointer = pointer_to(address);
    }
    image.home = module;
  }
  return module;
}

std::vector<Registry::Image*> Registry::unload_all() {
  const unsigned long long id = id_of_current_context();
  std::vector<Image*> homeless;
  const std::lock_guard lock(mutex_);
  for (Image& image : images_) {
    const auto own = image.modules.extract(id);
    if (!own)
      continue;
    if (own.mapped().module == image.home) {
      for (const auto& [other_id, loaded] : std::exchange(image.modules, {}))
        unload(loaded);
      image.home = nullptr;
      homeless.push_back(&image);
    }
    unload(own.mapped());
  }
  return homeless;
}

}  // namespace tenure::sim::cudart
