// Contexts, each thread's stack of contexts, limits and peers.

#include "sim/cuda/call.h"
#include "sim/ptx/addresses.h"

using namespace tenure::sim;
using namespace tenure::sim::cuda;

struct CUctxCreateParams_st {
  const void* affinities;
  int affinity_count;
  const void* graphics;
};

namespace {

std::atomic<size_t>& limit_of(Context& context, CUlimit limit) {
  switch (limit) {
    case CU_LIMIT_STACK_SIZE: return context.stack_bytes;
    case CU_LIMIT_PRINTF_FIFO_SIZE: return context.printf_bytes;
    case CU_LIMIT_MALLOC_HEAP_SIZE: return context.heap.limit;
    default: throw Refusal{CUDA_ERROR_UNSUPPORTED_LIMIT};
  }
}

void push(Context& context) {
  ContextStack& stack = ContextStack::of_this_thread();
  require(stack.depth < stack.entries.size(), CUDA_ERROR_OUT_OF_MEMORY);
  stack.entries[stack.depth++] = &context;
}

void create(Call& call, CUcontext* handle, unsigned flags, CUdevice device) {
  require(handle != nullptr && flags <= UINT8_MAX);
  const std::lock_guard lock(call.library.lifetime_mutex);
  Context& context = call.library.create_context(call.device(device).device);
  ++call.library.live_contexts;
  context.flags = flags;
  *handle = handle_of(&context);
  push(context);
}

bool set_peer_access(Call& call, CUcontext peer, bool allowed) {
  const int device = call.current_context().device;
  const int owner = call.context(peer).device;
  require(device != owner, CUDA_ERROR_INVALID_DEVICE);
  return call.memory.set_peer_access(device, owner, allowed);
}

}  // namespace

CUresult cuDevicePrimaryCtxRetain(CUcontext* handle, CUdevice device) {
  return Call::run(__func__, [&](Call& call) {
    Context& context = call.device(device);
    give(handle, handle_of(&context));
    const std::lock_guard lock(call.library.lifetime_mutex);
    ++context.references;
    ++call.library.live_contexts;
  });
}

CUresult cuDevicePrimaryCtxRelease_v2(CUdevice device) {
  return Call::run(__func__, [&](Call& call) {
    Context& context = call.device(device);
    const std::lock_guard lock(call.library.lifetime_mutex);
    if (context.references == 0)
      call.violate(CUDA_ERROR_INVALID_CONTEXT, "the context is not retained");
    --call.library.live_contexts;
    if (--context.references == 0)
      call.library.destroy(context);
  });
}

CUresult cuDevicePrimaryCtxGetState(CUdevice device, unsigned* flags, int* active) {
  return Call::run(__func__, [&](Call& call) {
    give(flags, call.device(device).flags);
    give(active, call.device(device).references != 0);
  });
}

CUresult cuDevicePrimaryCtxSetFlags_v2(CUdevice device, unsigned flags) {
  return Call::run(__func__, [&](Call& call) {
    require(flags <= UINT8_MAX);
    call.device(device).flags = flags;
  });
}

CUresult cuCtxCreate_v2(CUcontext* handle, unsigned flags, CUdevice device) {
  return Call::run(__func__, [&](Call& call) { create(call, handle, flags, device); });
}

CUresult cuCtxCreate_v4(CUcontext* handle, CUctxCreateParams* parameters, unsigned flags,
                        CUdevice device) {
  return Call::run(__func__, [&](Call& call) {
    if (parameters != nullptr &&
        (parameters->affinity_count != 0 || parameters->graphics != nullptr))
      call.lack("the software GPU has no contexts with an execution affinity, or for graphics");
    create(call, handle, flags, device);
  });
}

CUresult cuCtxDestroy_v2(CUcontext handle) {
  return Call::run(__func__, [&](Call& call) {
    const std::lock_guard lock(call.library.lifetime_mutex);
    Context& context = call.context(handle);
    if (&context == &call.device(context.device))
      call.violate(CUDA_ERROR_INVALID_CONTEXT, "a primary context is released, not destroyed");
    if (ContextStack& stack = ContextStack::of_this_thread(); stack.top() == &context)
      --stack.depth;
    --call.library.live_contexts;
    context.references = 0;
    call.library.destroy(context);
  });
}

CUresult cuCtxGetCurrent(CUcontext* handle) {
  return Call::run(__func__,
                   [&](Call&) { give(handle, handle_of(ContextStack::of_this_thread().top())); });
}

CUresult cuCtxSetCurrent(CUcontext handle) {
  return Call::run(__func__, [&](Call& call) {
    Context* const context = handle != nullptr ? &call.known_context(handle) : nullptr;
    if (ContextStack& stack = ContextStack::of_this_thread(); stack.depth != 0)
      --stack.depth;
    if (context != nullptr)
      push(*context);
  });
}

CUresult cuCtxPushCurrent_v2(CUcontext handle) {
  return Call::run(__func__, [&](Call& call) { push(call.known_context(handle)); });
}

CUresult cuCtxPopCurrent_v2(CUcontext* handle) {
  return Call::run(__func__, [&](Call& call) {
    ContextStack& stack = ContextStack::of_this_thread();
    if (stack.depth == 0)
      call.violate(CUDA_ERROR_INVALID_CONTEXT, "no context is current");
    if (handle != nullptr)
      *handle = handle_of(stack.top());
    --stack.depth;
  });
}

CUresult cuCtxGetDevice(CUdevice* device) {
  return Call::run(__func__, [&](Call& call) {
    // Programs ask this to learn whether a context is current, so having none is no violation.
    require(ContextStack::of_this_thread().top() != nullptr, CUDA_ERROR_INVALID_CONTEXT);
    give(device, call.current_context().device);
  });
}

CUresult cuCtxGetId(CUcontext handle, unsigned long long* id) {
  return Call::run(__func__, [&](Call& call) {
    give(id, (handle != nullptr ? call.context(handle) : call.current_context()).id);
  });
}

CUresult cuCtxSynchronize() {
  return Call::run(__func__, [&](Call& call) {
    Context& context = call.current_context();
    context.await(context.outstanding());
    healthy(context);
  });
}

CUresult cuCtxGetLimit(size_t* value, CUlimit limit) {
  return Call::run(__func__,
                   [&](Call& call) { give(value, limit_of(call.healthy_context(), limit)); });
}

CUresult cuCtxSetLimit(CUlimit limit, size_t value) {
  return Call::run(__func__, [&](Call& call) {
    Context& context = call.healthy_context();
    require(limit != CU_LIMIT_STACK_SIZE || value <= ptx::kMostLocalBytes);
    require(limit != CU_LIMIT_MALLOC_HEAP_SIZE || !context.is_heap_fixed);
    require(value <= call.library.driver.settings().memory_bytes, CUDA_ERROR_OUT_OF_MEMORY);
    limit_of(context, limit) = value;
  });
}

CUresult cuCtxEnablePeerAccess(CUcontext peer, unsigned flags) {
  return Call::run(__func__, [&](Call& call) {
    require(flags == 0);
    require(set_peer_access(call, peer, true), CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED);
  });
}

CUresult cuCtxDisablePeerAccess(CUcontext peer) {
  return Call::run(__func__, [&](Call& call) {
    require(set_peer_access(call, peer, false), CUDA_ERROR_PEER_ACCESS_NOT_ENABLED);
  });
}
