#include "sim/cuda/belongings.h"

#include "common/base/kernel_names.h"
#include "tenure/memory_checker.h"

namespace tenure::sim::cuda {

void Belongings::add(const char* call, const Context& context, uint64_t handle, uint64_t bytes) {
  if (call == nullptr)
    return;
  const std::lock_guard lock(mutex_);
  owners_[handle] = &context;
  driver_.note_data(
      {.action = TENURE_DATA_ALLOCATED, .device = handle, .bytes = bytes, .construct = call});
}

void Belongings::remove(uint64_t handle) {
  const std::lock_guard lock(mutex_);
  if (owners_.erase(handle) != 0)
    driver_.note_data({.action = TENURE_DATA_FREED, .device = handle});
}

std::vector<uint64_t> Belongings::of(const Context& context) const {
  std::vector<uint64_t> handles;
  const std::lock_guard lock(mutex_);
  for (const auto& [handle, owner] : owners_)
    if (owner == &context)
      handles.push_back(handle);
  return handles;
}

void Belongings::abandon(const Context& context) {
  const std::lock_guard lock(mutex_);
  std::erase_if(owners_, [&](const auto& known) { return known.second == &context; });
}

void Belongings::add_variables(const ptx::Program& program) {
  const std::lock_guard lock(mutex_);
  for (const AllocationPtr& variable : program.allocations) {
    owners_[variable->base] = nullptr;
    driver_.note_data({.action = TENURE_DATA_DECLARED,
                       .device = variable->base,
                       .bytes = variable->bytes,
                       .variable = kernel_title(variable->name).c_str(),
                       .construct = "__device__"});
  }
}

void Belongings::remove_variables(const ptx::Program& program) {
  for (const AllocationPtr& variable : program.allocations)
    remove(variable->base);
}

}  // namespace tenure::sim::cuda
