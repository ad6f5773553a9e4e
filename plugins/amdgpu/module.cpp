#include "plugins/amdgpu/module.h"

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "common/image/amdgpu_metadata.h"
#include "common/image/amdgpu_target.h"
#include "plugins/amdgpu/kernel.h"
#include "plugins/amdgpu/staging_ring.h"

namespace tenure::amdgpu {
namespace {

struct DestroyReader {
  using Handle = hsa_code_object_reader_t;
  static constexpr Resource kKind = Resource::kCodeReader;
  const hsa::Library* hsa;
  Status operator()(Handle reader) const {
    return TENURE_HSA(*hsa, hsa_code_object_reader_destroy, reader);
  }
};

struct DestroyExecutable {
  using Handle = hsa_executable_t;
  static constexpr Resource kKind = Resource::kModule;
  const hsa::Library* hsa;
  Status operator()(Handle executable) const {
    return TENURE_HSA(*hsa, hsa_executable_destroy, executable);
  }
};

/// HSA requires the bytes to outlive the reader, and the reader to outlive the executable.
struct Executable {
  std::vector<std::byte> code_object;
  Owner<DestroyReader> reader;
  Owner<DestroyExecutable> handle;
};

Result<Executable> load_executable(const hsa::Library& hsa, const Agent& agent,
                                   const ElfFile& file) {
  const Bytes code_object = file.bytes();
  Executable executable{{code_object.begin(), code_object.end()}};

  hsa_code_object_reader_t reader{};
  TENURE_TRY(TENURE_HSA(hsa, hsa_code_object_reader_create_from_memory,
                        executable.code_object.data(), code_object.size(), &reader));
  executable.reader = Owner<DestroyReader>(reader, {&hsa});

  hsa_executable_t handle{};
  TENURE_TRY(TENURE_HSA(hsa, hsa_executable_create_alt, agent.profile,
                        HSA_DEFAULT_FLOAT_ROUNDING_MODE_NEAR, nullptr, &handle));
  executable.handle = Owner<DestroyExecutable>(handle, {&hsa});

  const hsa_status_t status =
      hsa.hsa_executable_load_agent_code_object(handle, agent.handle, reader, nullptr, nullptr);
  const Status loaded = hsa.check(status, "hsa_executable_load_agent_code_object");
  // The runtime tells neither its ROCm release nor what it dislikes.
  if (status == HSA_STATUS_ERROR_INVALID_CODE_OBJECT &&
      amdgpu_code_object_version(file.header()) == 6)
    return fail(
        "{}; it is of version 6, which needs ROCm 6.2 or later: for an older one, compile with "
        "-mcode-object-version=5",
        loaded.error().message);
  TENURE_TRY(Status(loaded));
  TENURE_TRY(TENURE_HSA(hsa, hsa_executable_freeze, handle, nullptr));
  return executable;
}

class Module final : public backend::Module {
 public:
  Module(const Runtime& runtime, hsa_agent_t agent, Executable executable,
         std::vector<AmdgpuKernelMetadata> kernels)
      : runtime_(runtime),
        agent_(agent),
        executable_(std::move(executable)),
        kernels_(std::move(kernels)) {
    for (const AmdgpuKernelMetadata& kernel : kernels_)
      kernels_by_name_.emplace(kernel.name, &kernel);
  }

  Result<std::unique_ptr<backend::Kernel>> find_kernel(const std::string& name) override {
    const auto found = kernels_by_name_.find(name);
    if (found == kernels_by_name_.end())
      return nullptr;
    const AmdgpuKernelMetadata& metadata = *found->second;
    if (metadata.argument_bytes > StagingRing::kBlockBytes ||
        metadata.argument_alignment > StagingRing::kAlignment)
      return fail(
          "kernel {} takes {} bytes of arguments aligned to {}, and the limits are {} and {}", name,
          metadata.argument_bytes, metadata.argument_alignment, StagingRing::kBlockBytes,
          StagingRing::kAlignment);

    const auto symbol = TENURE_TRY(find_symbol(metadata.symbol, HSA_SYMBOL_KIND_KERNEL));
    if (!symbol)
      return fail("the code object describes kernel {} but does not define {}", name,
                  metadata.symbol);
    const DeviceAddress descriptor(
        TENURE_TRY(attribute<uint64_t>(*symbol, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT)));
    return std::make_unique<Kernel>(metadata, descriptor, runtime_.options.stack_bytes);
  }

  Result<std::optional<DeviceRange>> find_global(const std::string& name) override {
    const auto symbol = TENURE_TRY(find_symbol(name, HSA_SYMBOL_KIND_VARIABLE));
    if (!symbol)
      return std::nullopt;
    const DeviceAddress start(
        TENURE_TRY(attribute<uint64_t>(*symbol, HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_ADDRESS)));
    return DeviceRange{
        start, TENURE_TRY(attribute<uint32_t>(*symbol, HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_SIZE))};
  }

 private:
  template <class T>
  Result<T> attribute(hsa_executable_symbol_t symbol, hsa_executable_symbol_info_t which) const {
    T value{};
    TENURE_TRY(TENURE_HSA(runtime_.hsa, hsa_executable_symbol_get_info, symbol, which, &value));
    return value;
  }

  Result<std::optional<hsa_executable_symbol_t>> find_symbol(const std::string& name,
                                                             hsa_symbol_kind_t kind) const {
    hsa_executable_symbol_t symbol{};
    const hsa_status_t status = runtime_.hsa.hsa_executable_get_symbol_by_name(
        executable_.handle.get(), name.c_str(), &agent_, &symbol);
    if (status == HSA_STATUS_ERROR_INVALID_SYMBOL_NAME)
      return std::nullopt;
    TENURE_TRY(runtime_.hsa.check(status, "hsa_executable_get_symbol_by_name"));
    if (TENURE_TRY(attribute<hsa_symbol_kind_t>(symbol, HSA_EXECUTABLE_SYMBOL_INFO_TYPE)) != kind)
      return std::nullopt;
    return symbol;
  }

  const Runtime& runtime_;
  const hsa_agent_t agent_;
  const Executable executable_;
  const std::vector<AmdgpuKernelMetadata> kernels_;
  std::unordered_map<std::string_view, const AmdgpuKernelMetadata*> kernels_by_name_;
};

}  // namespace

Result<std::unique_ptr<backend::Module>> load_module(const Runtime& runtime, const Agent& agent,
                                                     const Image& image) {
  // After a fault the GPU runs nothing, and the runtime would wait for ever for it to take the
  // code.
  TENURE_TRY(runtime.alarm.check());
  auto kernels = TENURE_TRY(read_amdgpu_metadata(*image.elf()));
  Executable executable = TENURE_TRY(load_executable(runtime.hsa, agent, *image.elf()));
  return std::make_unique<Module>(runtime, agent.handle, std::move(executable), std::move(kernels));
}

}  // namespace tenure::amdgpu
