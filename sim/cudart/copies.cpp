// Copies and fills. Those without a stream wait only where CUDA promises that they do.

#include <optional>

#include "sim/cudart/contexts.h"
#include "sim/cudart/memory.h"
#include "sim/cudart/registry.h"

using namespace tenure::sim::cudart;

namespace {

/// Unset for a function that has no stream.
using Order = std::optional<cudaStream_t>;

/// One side of a copy or a fill.
struct Volume {
  CUdeviceptr address;
  size_t pitch = 0;
  size_t layer_pitch = 0;

  static Volume of(const cudaPitchedPtr& rows, cudaPos start, cudaExtent extent) {
    require(start.x + extent.width <= rows.pitch, cudaErrorInvalidPitchValue);
    require((start.z == 0 && extent.depth <= 1) || start.y + extent.height <= rows.ysize);
    const Volume whole{address_of(rows.ptr), rows.pitch, rows.pitch * rows.ysize};
    return {whole.row(start.y, start.z) + start.x, whole.pitch, whole.layer_pitch};
  }
  static Volume of(const void* start, size_t pitch, size_t width) {
    require(width <= pitch, cudaErrorInvalidPitchValue);
    return {address_of(start), pitch};
  }

  CUdeviceptr row(size_t y, size_t z) const { return address + y * pitch + z * layer_pitch; }
  bool is_on_device() const {
    return describe_pointer(pointer_to(address)).type == cudaMemoryTypeDevice;
  }
};

CUresult copy_row(CUdeviceptr to, CUdeviceptr from, size_t bytes, cudaMemcpyKind kind,
                  CUstream stream) {
  switch (kind) {
    case cudaMemcpyHostToDevice: return cuMemcpyHtoDAsync_v2(to, pointer_to(from), bytes, stream);
    case cudaMemcpyDeviceToHost: return cuMemcpyDtoHAsync_v2(pointer_to(to), from, bytes, stream);
    case cudaMemcpyDeviceToDevice: return cuMemcpyDtoDAsync_v2(to, from, bytes, stream);
    default: return cuMemcpyAsync(to, from, bytes, stream);
  }
}

void copy(Volume to, Volume from, cudaExtent extent, cudaMemcpyKind kind, Order order) {
  require(kind <= cudaMemcpyDefault, cudaErrorInvalidMemcpyDirection);
  const CUstream stream = meant(order.value_or(nullptr));
  if (to.pitch == extent.width && from.pitch == extent.width)
    extent = {extent.width * extent.height, 1, extent.depth};
  for (size_t z = 0; z < extent.depth; ++z)
    for (size_t y = 0; y < extent.height; ++y)
      check(copy_row(to.row(y, z), from.row(y, z), extent.width, kind, stream));
  if (!order && !(to.is_on_device() && from.is_on_device()))
    check(cuStreamSynchronize(stream));
}

void copy_bytes(CUdeviceptr to, CUdeviceptr from, size_t bytes, cudaMemcpyKind kind, Order order) {
  copy({to}, {from}, {bytes, 1, 1}, kind, order);
}

void copy_volume(const cudaMemcpy3DParms* given, Order order) {
  require(given != nullptr);
  if (given->srcArray != nullptr || given->dstArray != nullptr)
    lack("CUDA arrays");
  copy(Volume::of(given->dstPtr, given->dstPos, given->extent),
       Volume::of(given->srcPtr, given->srcPos, given->extent), given->extent, given->kind, order);
}

/// `host_kind` is the direction that has the host on the other side.
CUdeviceptr within_symbol(const void* symbol, size_t offset, size_t bytes, cudaMemcpyKind kind,
                          cudaMemcpyKind host_kind) {
  require(kind == host_kind || kind >= cudaMemcpyDeviceToDevice, cudaErrorInvalidMemcpyDirection);
  const Registry::Variable variable = registry().variable_of(symbol);
  require(offset <= variable.bytes && bytes <= variable.bytes - offset);
  return variable.address + offset;
}

void copy_to_symbol(const void* symbol, const void* from, size_t bytes, size_t offset,
                    cudaMemcpyKind kind, Order order) {
  copy_bytes(within_symbol(symbol, offset, bytes, kind, cudaMemcpyHostToDevice), address_of(from),
             bytes, kind, order);
}

void copy_from_symbol(void* to, const void* symbol, size_t bytes, size_t offset,
                      cudaMemcpyKind kind, Order order) {
  copy_bytes(address_of(to), within_symbol(symbol, offset, bytes, kind, cudaMemcpyDeviceToHost),
             bytes, kind, order);
}

void fill(Volume to, int value, cudaExtent extent, Order order) {
  const CUstream stream = meant(order.value_or(nullptr));
  for (size_t z = 0; z < extent.depth; ++z)
    check(cuMemsetD2D8Async(to.row(0, z), to.pitch, value, extent.width, extent.height, stream));
  if (!order && !to.is_on_device())
    check(cuStreamSynchronize(stream));
}

}  // namespace

cudaError_t cudaMemcpy(void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
  return serve_in_context(__func__,
                          [&] { copy_bytes(address_of(to), address_of(from), bytes, kind, {}); });
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  return serve_in_context(
      __func__, [&] { copy_bytes(address_of(to), address_of(from), bytes, kind, stream); });
}

cudaError_t cudaMemcpy2D(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                         size_t width, size_t height, cudaMemcpyKind kind) {
  return serve_in_context(__func__, [&] {
    copy(Volume::of(to, to_pitch, width), Volume::of(from, from_pitch, width), {width, height, 1},
         kind, {});
  });
}

cudaError_t cudaMemcpy2DAsync(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                              size_t width, size_t height, cudaMemcpyKind kind,
                              cudaStream_t stream) {
  return serve_in_context(__func__, [&] {
    copy(Volume::of(to, to_pitch, width), Volume::of(from, from_pitch, width), {width, height, 1},
         kind, stream);
  });
}

cudaError_t cudaMemcpy3D(const cudaMemcpy3DParms* copy) {
  return serve_in_context(__func__, [&] { copy_volume(copy, {}); });
}

cudaError_t cudaMemcpy3DAsync(const cudaMemcpy3DParms* copy, cudaStream_t stream) {
  return serve_in_context(__func__, [&] { copy_volume(copy, stream); });
}

/// It takes its turn among all the work of both devices, and of the current one.
cudaError_t cudaMemcpyPeer(void* to, int to_device, const void* from, int from_device,
                           size_t bytes) {
  return serve_in_context(__func__, [&] {
    for (const int device : {to_device, from_device, contexts().current_device()}) {
      const ScopedContext context(contexts().retain(device));
      check(cuCtxSynchronize());
    }
    copy_bytes(address_of(to), address_of(from), bytes, cudaMemcpyDeviceToDevice, cudaStream_t{});
    check(cuCtxSynchronize());
  });
}

cudaError_t cudaMemcpyPeerAsync(void* to, int to_device, const void* from, int from_device,
                                size_t bytes, cudaStream_t stream) {
  return serve_in_context(__func__, [&] {
    check(cuMemcpyPeerAsync(address_of(to), contexts().retain(to_device), address_of(from),
                            contexts().retain(from_device), bytes, meant(stream)));
  });
}

cudaError_t cudaMemcpyToSymbol(const void* symbol, const void* from, size_t bytes, size_t offset,
                               cudaMemcpyKind kind) {
  return serve(__func__, [&] { copy_to_symbol(symbol, from, bytes, offset, kind, {}); });
}

cudaError_t cudaMemcpyToSymbolAsync(const void* symbol, const void* from, size_t bytes,
                                    size_t offset, cudaMemcpyKind kind, cudaStream_t stream) {
  return serve(__func__, [&] { copy_to_symbol(symbol, from, bytes, offset, kind, stream); });
}

cudaError_t cudaMemcpyFromSymbol(void* to, const void* symbol, size_t bytes, size_t offset,
                                 cudaMemcpyKind kind) {
  return serve(__func__, [&] { copy_from_symbol(to, symbol, bytes, offset, kind, {}); });
}

cudaError_t cudaMemcpyFromSymbolAsync(void* to, const void* symbol, size_t bytes, size_t offset,
                                      cudaMemcpyKind kind, cudaStream_t stream) {
  return serve(__func__, [&] { copy_from_symbol(to, symbol, bytes, offset, kind, stream); });
}

cudaError_t cudaMemset(void* to, int value, size_t bytes) {
  return serve_in_context(__func__, [&] { fill({address_of(to)}, value, {bytes, 1, 1}, {}); });
}

cudaError_t cudaMemsetAsync(void* to, int value, size_t bytes, cudaStream_t stream) {
  return serve_in_context(__func__, [&] { fill({address_of(to)}, value, {bytes, 1, 1}, stream); });
}

cudaError_t cudaMemset2D(void* to, size_t pitch, int value, size_t width, size_t height) {
  return serve_in_context(__func__,
                          [&] { fill({address_of(to), pitch}, value, {width, height, 1}, {}); });
}

cudaError_t cudaMemset2DAsync(void* to, size_t pitch, int value, size_t width, size_t height,
                              cudaStream_t stream) {
  return serve_in_context(
      __func__, [&] { fill({address_of(to), pitch}, value, {width, height, 1}, stream); });
}

cudaError_t cudaMemset3D(cudaPitchedPtr to, int value, cudaExtent extent) {
  return serve_in_context(__func__, [&] { fill(Volume::of(to, {}, extent), value, extent, {}); });
}

cudaError_t cudaMemset3DAsync(cudaPitchedPtr to, int value, cudaExtent extent,
                              cudaStream_t stream) {
  return serve_in_context(__func__,
                          [&] { fill(Volume::of(to, {}, extent), value, extent, stream); });
}
