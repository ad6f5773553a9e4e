#include "frontends/mlir/module_cache.h"

#include <algorithm>

namespace tenure::mlir {

Function& Code::function(const std::string& name) {
  const std::lock_guard guard(mutex_);
  auto known = functions_.find(name);
  if (known == functions_.end())
    known = functions_.emplace(name, Function{*this, name}).first;
  return known->second;
}

Result<const backend::Kernel*> Code::kernel(DeviceInfo& info, Device& device,
                                            const std::string& name) {
  const std::lock_guard guard(mutex_);
  if (!modules_.contains(&device)) {
    const Image image = TENURE_TRY(info.loadable_image(std::as_bytes(std::span(bytes_)), device));
    modules_.emplace(&device, TENURE_TRY(device.load(image)));
  }
  return modules_[&device]->kernel(name);
}

Code* ModuleCache::use_known(std::string_view bytes) {
  for (std::list<Code>* list : {&unused_, &used_}) {
    if (const auto known = std::ranges::find(*list, bytes, &Code::bytes_); known != list->end()) {
      used_.splice(used_.begin(), *list, known);
      ++known->users_;
      return &*known;
    }
  }
  return nullptr;
}

Result<Code*> ModuleCache::load(Bytes bytes, Target target) {
  const std::lock_guard guard(mutex_);
  if (Code* known = use_known(as_text(bytes)))
    return known;
  const Image image = TENURE_TRY(Image::parse(bytes, ElfFile::Symbols::kSkip));
  if (image.target() != target)
    return fail("the image is for {}, but this process uses {} GPUs (see TENURE_MLIR_GPU)",
                name_of(image.target()), name_of(target));
  Code& code = used_.emplace_front(as_text(bytes));
  code.users_ = 1;
  return &code;
}

Status ModuleCache::unload(Code* code) {
  std::list<Code> evicted;
  {
    const std::lock_guard guard(mutex_);
    const auto found = std::ranges::find_if(used_, [&](const Code& used) { return &used == code; });
    if (found == used_.end())
      return fail("{} is not a loaded module", DeviceAddress(code));
    if (--found->users_ == 0)
      unused_.splice(unused_.begin(), used_, found);
    if (unused_.size() > kMostUnused)
      evicted.splice(evicted.end(), unused_, std::prev(unused_.end()));
  }
  for (const Code& oldest : evicted)
    for (const auto& [device, module] : oldest.modules_)
      device->unload(*module);
  return {};
}

}  // namespace tenure::mlir
