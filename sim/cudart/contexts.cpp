#include "sim/cudart/contexts.h"

#include <utility>

#include "common/base/immortal.h"

namespace tenure::sim::cudart {
namespace {

CUcontext current_context() {
  CUcontext context = nullptr;
  check(cuCtxGetCurrent(&context));
  return context;
}

/// The program and its libraries depend on this one, so their static destructors have run.
[[gnu::destructor]] void close_at_exit() { contexts().close(); }

}  // namespace

Contexts& contexts() { return immortal<Contexts>(); }

CUcontext enter_context() { return contexts().enter(); }

int device_attribute(int device, CUdevice_attribute attribute) {
  contexts().start();
  int value = 0;
  check(cuDeviceGetAttribute(&value, attribute, device));
  return value;
}

void Contexts::start() {
  require(!is_closed_, cudaErrorCudartUnloading);
  if (has_started_)
    return;
  check(cuInit(0));
  has_started_ = true;
}

CUcontext Contexts::retain(int device) {
  start();
  const std::lock_guard lock(mutex_);
  if (const auto known = primaries_.find(device);
      known != primaries_.end() && known->second.is_held)
    return known->second.context;
  CUcontext context = nullptr;
  check(cuDevicePrimaryCtxRetain(&context, device));
  primaries_[device] = {context, true};
  return context;
}

void Contexts::release(int device) {
  const std::lock_guard lock(mutex_);
  if (const auto known = primaries_.find(device);
      known != primaries_.end() && known->second.is_held) {
    check(cuDevicePrimaryCtxRelease_v2(device));
    known->second.is_held = false;
  }
}

std::optional<int> Contexts::device_of(CUcontext context) {
  const std::lock_guard lock(mutex_);
  for (const auto& [device, primary] : primaries_)
    if (primary.context == context)
      return device;
  return std::nullopt;
}

bool Contexts::holds(CUcontext context) {
  const std::optional<int> device = device_of(context);
  const std::lock_guard lock(mutex_);
  return device && primaries_[*device].is_held;
}

bool Contexts::has_live_context() {
  CUcontext context = nullptr;
  return has_started_ && cuCtxGetCurrent(&context) == CUDA_SUCCESS && context != nullptr &&
         (!device_of(context) || holds(context));
}

int Contexts::current_device() {
  start();
  const CUcontext context = current_context();
  if (const std::optional<int> known = device_of(context))
    return *known;
  CUdevice device = 0;
  if (context != nullptr)
    check(cuCtxGetDevice(&device));
  return device;
}

CUcontext Contexts::enter() {
  start();
  const CUcontext context = current_context();
  if (holds(context))
    return context;
  const CUcontext primary = retain(current_device());
  if (context != nullptr)
    return context;
  check(cuCtxSetCurrent(primary));
  return primary;
}

void Contexts::close() {
  is_closed_ = true;
  std::unique_lock lock(mutex_);
  const std::map<int, Primary> all = std::exchange(primaries_, {});
  lock.unlock();
  for (const auto& [device, primary] : all) {
    if (!primary.is_held)
      continue;
    if (cuCtxPushCurrent_v2(primary.context) == CUDA_SUCCESS) {
      cuCtxSynchronize();
      cuCtxPopCurrent_v2(nullptr);
    }
    cuDevicePrimaryCtxRelease_v2(device);
  }
}

}  // namespace tenure::sim::cudart
