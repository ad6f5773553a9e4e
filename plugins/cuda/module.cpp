#include "plugins/cuda/module.h"

#include <algorithm>
#include <array>
#include <iterator>

#include "common/base/text.h"
#include "plugins/cuda/handles.h"

namespace tenure::cuda {
namespace {

Result<uint32_t> attribute_of(const Library& library, CUfunction function,
                              CUfunction_attribute attribute) {
  int value = 0;
  TENURE_TRY(TENURE_CUDA(library, cuFuncGetAttribute, &value, attribute, function));
  return value;
}

/// Drivers tell this from CUDA 12.4, and tell the count only by refusing the index after the last.
Status describe_parameters(const Library& library, CUfunction function,
                           backend::KernelProperties& properties) {
  if (library.cuFuncGetParamInfo == nullptr)
    return {};
  for (std::vector<uint32_t>& sizes = properties.parameter_sizes.emplace();;) {
    size_t offset = 0;
    size_t size = 0;
    const CUresult result = library.cuFuncGetParamInfo(function, sizes.size(), &offset, &size);
    if (result == CUDA_ERROR_INVALID_VALUE)
      return {};
    TENURE_TRY(library.check(result, "cuFuncGetParamInfo"));
    sizes.push_back(size);
    properties.parameter_offsets.push_back(offset);
  }
}

class Module final : public backend::Module {
 public:
  Module(const PrimaryContext& context, CUmodule module, uint32_t shared_bytes_per_block)
      : context_(context),
        module_(module, {&context}),
        shared_bytes_per_block_(shared_bytes_per_block) {}

  Result<std::unique_ptr<backend::Kernel>> find_kernel(const std::string& name) override {
    return context_.run([&]() -> Result<std::unique_ptr<backend::Kernel>> {
      CUfunction function = nullptr;
      const CUresult result = library().cuModuleGetFunction(&function, module_.get(), name.c_str());
      if (result == CUDA_ERROR_NOT_FOUND)
        return nullptr;
      TENURE_TRY(library().check(result, "cuModuleGetFunction"));
      return describe_kernel(function, name);
    });
  }

  Result<std::optional<DeviceRange>> find_global(const std::string& name) override {
    return context_.run([&]() -> Result<std::optional<DeviceRange>> {
      CUdeviceptr address = 0;
      size_t bytes = 0;
      const CUresult result =
          library().cuModuleGetGlobal(&address, &bytes, module_.get(), name.c_str());
      if (result == CUDA_ERROR_NOT_FOUND)
        return std::nullopt;
      TENURE_TRY(library().check(result, "cuModuleGetGlobal"));
      return DeviceRange{DeviceAddress(address), bytes};
    });
  }

 private:
  const Library& library() const { return context_.library(); }

  Result<std::unique_ptr<backend::Kernel>> describe_kernel(CUfunction function,
                                                           const std::string& name) const {
    const auto get = [&](auto attribute) { return attribute_of(library(), function, attribute); };
    backend::KernelProperties properties{.name = name};
    properties.max_threads_per_block = TENURE_TRY(get(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK));
    properties.static_shared_bytes = TENURE_TRY(get(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES));
    TENURE_TRY(describe_parameters(library(), function, properties));
    const Kernel::DynamicSharedLimits limits{
        .by_default = TENURE_TRY(get(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES)),
        .on_request = shared_bytes_per_block_ - properties.static_shared_bytes};
    return std::make_unique<Kernel>(function, std::move(properties), limits);
  }

  const PrimaryContext& context_;
  OwnedModule module_;
  uint32_t shared_bytes_per_block_;
};

}  // namespace

Result<std::unique_ptr<backend::Module>> load_module(const PrimaryContext& context,
                                                     const Image& image,
                                                     uint32_t shared_bytes_per_block) {
  // The driver takes no length. A copy ends PTX with a NUL, and aligns a cubin.
  const std::string copy(as_text(image.bytes()));

  std::array<char, 4096> log{};
  CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  void* values[] = {log.data(), reinterpret_cast<void*>(log.size() - 1)};

  CUmodule module = nullptr;
  const Status loaded = TENURE_CUDA_IN(context, cuModuleLoadDataEx, &module, copy.c_str(),
                                       std::size(options), options, values);
  if (loaded)
    return std::make_unique<Module>(context, module, shared_bytes_per_block);
  const std::string_view reason = trim(log.data());
  return fail(loaded.error().kind, "{}{}{}", loaded.error().message, reason.empty() ? "" : ": ",
              reason);
}

Status Kernel::launch(const Library& library, CUstream stream, const LaunchShape& shape,
                      std::span<const Argument> arguments) const {
  // Asking for the most, not for what this launch needs, leaves threads nothing to disagree on.
  if (shape.dynamic_shared_bytes > limits_.by_default && !has_requested_more_) [[unlikely]] {
    TENURE_TRY(TENURE_CUDA(library, cuFuncSetAttribute, function_,
                           CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, limits_.on_request));
    has_requested_more_ = true;
  }

  // Given a pointer to each value, the driver lays them out as the kernel declares.
  std::array<void*, 64> few;
  std::vector<void*> many;
  void** values = few.data();
  if (arguments.size() > few.size()) [[unlikely]] {
    many.resize(arguments.size());
    values = many.data();
  }
  std::transform(arguments.begin(), arguments.end(), values,
                 [](const Argument& argument) { return const_cast<std::byte*>(argument.value); });

  const auto& [blocks, threads, shared_bytes] = shape;
  return TENURE_CUDA(library, cuLaunchKernel, function_, blocks.x, blocks.y, blocks.z, threads.x,
                     threads.y, threads.z, shared_bytes, stream,
                     arguments.empty() ? nullptr : values, nullptr);
}

}  // namespace tenure::cuda
