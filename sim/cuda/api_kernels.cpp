// Kernels' attributes, and launches.

#include <algorithm>
#include <cstring>

#include "common/base/kernel_names.h"
#include "sim/cuda/call.h"

using namespace tenure::sim;
using namespace tenure::sim::cuda;

namespace {

int declared_threads(const ptx::Kernel& kernel) {
  return kernel.most_threads == 0 ? kMostThreadsPerBlock
                                  : std::min<uint64_t>(kernel.most_threads, kMostThreadsPerBlock);
}

int most_threads(const Function& function) {
  return std::min(declared_threads(function.kernel), most_threads_with(function.registers));
}

int attribute_of(const Function& function, CUfunction_attribute attribute) {
  switch (attribute) {
    case CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK: return most_threads(function);
    case CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES: return function.kernel.shared_bytes;
    case CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES: return function.kernel.stack_bytes;
    case CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES: return 0;
    case CU_FUNC_ATTRIBUTE_NUM_REGS: return function.registers;
    case CU_FUNC_ATTRIBUTE_PTX_VERSION: return function.ptx_architecture;
    case CU_FUNC_ATTRIBUTE_BINARY_VERSION: return function.context.model.architecture;
    case CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES: return function.most_dynamic_shared_bytes;
    default: throw Refusal{CUDA_ERROR_INVALID_VALUE};
  }
}

Footprint footprint_of(const Function& function, uint32_t threads, uint64_t dynamic_shared_bytes) {
  const Model& model = function.context.model;
  const ptx::Kernel& kernel = function.kernel;
  const uint64_t shared_bytes = kernel.shared_bytes + dynamic_shared_bytes;
  return {
      .architecture = "sm_" + std::to_string(model.architecture),
      .multiprocessors = static_cast<uint32_t>(model.multiprocessors),
      .warps_per_multiprocessor = model.threads_per_multiprocessor / ptx::kWarpSize,
      .registers = kernel.machine_registers,
      .scratch_bytes = kernel.machine_registers ? std::optional(kernel.stack_bytes) : std::nullopt,
      .shared_bytes = shared_bytes,
      .residency = model.resident_blocks(threads, function.registers, shared_bytes)};
}

bool fits(Dim3 shape, Dim3 largest) {
  return shape.x - 1 < largest.x && shape.y - 1 < largest.y && shape.z - 1 < largest.z;
}

/// The block that `extra` describes.
Bytes packed_arguments(void** extra) {
  const std::byte* buffer = nullptr;
  const size_t* size = nullptr;
  for (; bits_of(extra[0]) != CU_LAUNCH_PARAM_END_AS_INT; extra += 2) {
    if (bits_of(extra[0]) == CU_LAUNCH_PARAM_BUFFER_POINTER_AS_INT) {
      buffer = static_cast<const std::byte*>(extra[1]);
    } else {
      require(bits_of(extra[0]) == CU_LAUNCH_PARAM_BUFFER_SIZE_AS_INT);
      size = static_cast<const size_t*>(extra[1]);
    }
  }
  require(size != nullptr ? buffer != nullptr || *size == 0 : buffer == nullptr);
  return {buffer, size != nullptr ? *size : 0};
}

std::vector<std::byte> copy_arguments(const ptx::Kernel& kernel, void** parameters, void** extra) {
  require(parameters == nullptr || extra == nullptr);
  std::vector<std::byte> block(kernel.parameter_bytes);
  if (block.empty())
    return block;
  if (extra != nullptr) {
    const Bytes packed = packed_arguments(extra);
    require(packed.size() <= block.size(), CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES);
    require(packed.size() == block.size());
    std::ranges::copy(packed, block.begin());
    return block;
  }
  require(parameters != nullptr);
  for (const ptx::Field& field : kernel.function->parameters) {
    require(*parameters != nullptr);
    std::memcpy(block.data() + field.offset, *parameters++, field.bytes);
  }
  return block;
}

CUresult status_of(ptx::FaultKind fault) {
  switch (fault) {
    case ptx::FaultKind::kIllegalAddress: return CUDA_ERROR_ILLEGAL_ADDRESS;
    case ptx::FaultKind::kMisalignedAddress: return CUDA_ERROR_MISALIGNED_ADDRESS;
    case ptx::FaultKind::kIllegalInstruction: return CUDA_ERROR_ILLEGAL_INSTRUCTION;
    case ptx::FaultKind::kInvalidCall: return CUDA_ERROR_INVALID_PC;
    case ptx::FaultKind::kStuck: return CUDA_ERROR_LAUNCH_TIMEOUT;
    case ptx::FaultKind::kAssertion: return CUDA_ERROR_ASSERT;
    default: return CUDA_ERROR_LAUNCH_FAILED;
  }
}

}  // namespace

CUresult cuFuncGetAttribute(int* value, CUfunction_attribute attribute, CUfunction handle) {
  return Call::run(__func__, [&](Call& call) {
    give(value, attribute_of(*call.find(call.library.functions, handle), attribute));
  });
}

CUresult cuFuncSetAttribute(CUfunction handle, CUfunction_attribute attribute, int value) {
  return Call::run(__func__, [&](Call& call) {
    const std::shared_ptr<Function> function = call.find(call.library.functions, handle);
    require(attribute == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES && value >= 0 &&
            std::cmp_less_equal(value + function->kernel.shared_bytes,
                                function->context.model.most_shared_bytes_per_block));
    function->most_dynamic_shared_bytes = value;
  });
}

CUresult cuFuncGetParamInfo(CUfunction handle, size_t index, size_t* offset, size_t* bytes) {
  return Call::run(__func__, [&](Call& call) {
    const std::shared_ptr<Function> function = call.find(call.library.functions, handle);
    const std::vector<ptx::Field>& parameters = function->kernel.function->parameters;
    require(index < parameters.size());
    give(offset, parameters[index].offset);
    if (bytes != nullptr)
      *bytes = parameters[index].bytes;
  });
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, CUfunction handle, int threads,
                                                     size_t dynamic_shared_bytes) {
  return Call::run(__func__, [&](Call& call) {
    const std::shared_ptr<Function> function = call.find(call.library.functions, handle);
    require(threads > 0);
    const bool can_launch =
        threads <= most_threads(*function) &&
        std::cmp_less_equal(dynamic_shared_bytes, function->most_dynamic_shared_bytes.load());
    give(blocks, can_launch
                     ? function->context.model
                           .resident_blocks(threads, function->registers,
                                            function->kernel.shared_bytes + dynamic_shared_bytes)
                           .teams()
                     : 0);
  });
}

CUresult cuOccupancyMaxPotentialBlockSize(int* blocks, int* threads, CUfunction handle,
                                          CUoccupancyB2DSize shared_bytes_for,
                                          size_t dynamic_shared_bytes, int limit) {
  return Call::run(__func__, [&](Call& call) {
    const std::shared_ptr<Function> function = call.find(call.library.functions, handle);
    const Model& model = function->context.model;
    require(blocks != nullptr && threads != nullptr && limit >= 0);
    // The largest block that keeps the most threads resident.
    *blocks = *threads = 0;
    for (int size = std::min(most_threads(*function), limit != 0 ? limit : INT32_MAX); size > 0;
         size = (size - 1) / ptx::kWarpSize * ptx::kWarpSize) {
      const size_t dynamic =
          shared_bytes_for != nullptr ? shared_bytes_for(size) : dynamic_shared_bytes;
      const int resident =
          model.multiprocessors * footprint_of(*function, size, dynamic).residency.teams();
      if (resident * size > *blocks * *threads) {
        *blocks = resident;
        *threads = size;
      }
    }
  });
}

CUresult cuLaunchKernel(CUfunction handle, unsigned blocks_x, unsigned blocks_y, unsigned blocks_z,
                        unsigned threads_x, unsigned threads_y, unsigned threads_z,
                        unsigned dynamic_shared_bytes, CUstream stream_handle, void** parameters,
                        void** extra) {
  return Call::run(__func__, [&](Call& call) {
    const std::shared_ptr<Function> function = call.find(call.library.functions, handle);
    const std::shared_ptr<Stream> stream = call.stream(stream_handle);
    // The stream decides. LLVM launches from threads on which no context is current.
    Context& context = healthy(stream->context);
    if (&function->context != &context)
      call.violate(CUDA_ERROR_INVALID_HANDLE,
                   "the kernel and the stream are of different contexts");
    if (!function->kernel.rejection.empty())
      call.lack(fmt::format("{} cannot run: {}",
                            tenure::describe_kernel(function->kernel.function->name),
                            function->kernel.rejection));

    ptx::Launch launch{.program = *function->program,
                       .kernel = function->kernel,
                       .device = context.device,
                       .grid = {blocks_x, blocks_y, blocks_z},
                       .block = {threads_x, threads_y, threads_z},
                       .dynamic_shared_bytes = dynamic_shared_bytes,
                       .extra_stack_bytes = context.stack_bytes,
                       .arguments = copy_arguments(function->kernel, parameters, extra),
                       .heap = context.heap,
                       .footprint = footprint_of(*function, threads_x * threads_y * threads_z,
                                                 dynamic_shared_bytes)};
    require(fits(launch.grid, kLargestGrid) && fits(launch.block, kLargestBlock) &&
            std::cmp_less_equal(launch.block.volume(), declared_threads(launch.kernel)) &&
            std::cmp_less_equal(dynamic_shared_bytes, function->most_dynamic_shared_bytes.load()));
    require(std::cmp_less_equal(launch.block.volume(), most_threads(*function)),
            CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES);
    if (function->uses_heap)
      context.is_heap_fixed = true;

    // `function` keeps the program alive, should its module be unloaded first.
    context.submit(
        *stream, [&driver = call.library.driver, function, launch = std::move(launch)](Past& past) {
          if (const std::optional<ptx::FaultKind> fault = ptx::run(driver, launch, past))
            function->context.fault = status_of(*fault);
        });
  });
}
