// Modules, and the names in them.

#include <cstdio>
#include <cstring>

#include "common/process/messages.h"
#include "sim/core/elf.h"
#include "sim/cuda/call.h"
#include "sim/ptx/linker.h"

using namespace tenure;
using namespace tenure::sim;
using namespace tenure::sim::cuda;

namespace {

/// Where the reason for a refused image goes: the caller's log, or else standard error.
class ErrorLog {
 public:
  ErrorLog(std::span<const CUjit_option> options, void** values) {
    for (size_t i = 0; i < options.size(); ++i) {
      if (options[i] == CU_JIT_ERROR_LOG_BUFFER)
        buffer_ = static_cast<char*>(values[i]);
      else if (options[i] == CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES)
        size_ = &values[i];
    }
  }

  template <class T>
  T unwrap(Result<T> result, CUresult status) const {
    if (result)
      return std::move(*result);
    const Error& error = result.error();
    const std::string text = "the software GPU refuses the image: " + error.message;
    if (buffer_ != nullptr && size_ != nullptr && *size_ != nullptr) {
      std::snprintf(buffer_, static_cast<unsigned>(bits_of(*size_)), "%s", text.c_str());
      *size_ = reinterpret_cast<void*>(std::strlen(buffer_));
    } else {
      print_error(text);
    }
    throw Refusal{error.kind == Error::Kind::kOutOfMemory ? CUDA_ERROR_OUT_OF_MEMORY : status};
  }

 private:
  char* buffer_ = nullptr;
  void** size_ = nullptr;
};

ptx::Image read_image(const void* data, int architecture, const ErrorLog& log) {
  if (ElfImage::has_magic(data)) {
    ptx::Image image =
        log.unwrap(ElfImage::measure(data).and_then(ptx::read_cubin), CUDA_ERROR_INVALID_IMAGE);
    // Machine code suits its own generation only.
    require(image.architecture / 10 == architecture / 10 && image.architecture <= architecture,
            CUDA_ERROR_NO_BINARY_FOR_GPU);
    return image;
  }
  const std::string_view text = static_cast<const char*>(data);
  if (text.starts_with("\x50\xED\x55\xBA"))
    log.unwrap<int>(fail("fat binaries are not supported: pass the cubin or the PTX"),
                    CUDA_ERROR_INVALID_IMAGE);
  ptx::Image image = log.unwrap(ptx::read_text(text), CUDA_ERROR_INVALID_PTX);
  if (image.architecture > architecture)
    log.unwrap<int>(
        fail("the PTX is for sm_{}, and the device is sm_{}", image.architecture, architecture),
        CUDA_ERROR_INVALID_PTX);
  return image;
}

void load(Call& call, CUmodule* handle, const void* data, const ErrorLog& log) {
  Context& context = call.healthy_context();
  require(handle != nullptr && data != nullptr);
  const ptx::Image image = read_image(data, context.architecture, log);
  give_handle(handle, call.library.modules,
              std::make_shared<Module>(
                  context,
                  log.unwrap(ptx::link(image, call.memory, context.device), CUDA_ERROR_INVALID_PTX),
                  image.architecture));
}

template <class Map>
const typename Map::mapped_type& find_named(const Map& map, const char* name) {
  require(name != nullptr);
  const auto found = map.find(std::string_view(name));
  require(found != map.end(), CUDA_ERROR_NOT_FOUND);
  return found->second;
}

}  // namespace

CUresult cuModuleLoadData(CUmodule* handle, const void* image) {
  return Call::run(__func__, [&](Call& call) { load(call, handle, image, ErrorLog({}, nullptr)); });
}

CUresult cuModuleLoadDataEx(CUmodule* handle, const void* image, unsigned option_count,
                            CUjit_option* options, void** option_values) {
  return Call::run(__func__, [&](Call& call) {
    require(option_count == 0 || (options != nullptr && option_values != nullptr));
    load(call, handle, image, ErrorLog({options, option_count}, option_values));
  });
}

CUresult cuModuleUnload(CUmodule handle) {
  return Call::run(__func__, [&](Call& call) {
    call.current_context();
    const std::shared_ptr<Module> module = call.remove(call.library.modules, handle);
    const std::lock_guard lock(module->mutex);
    for (const auto& [kernel, function] : module->function_handles)
      call.library.functions.remove(function, "cuModuleUnload");
    healthy(module->context);
  });
}

CUresult cuModuleGetFunction(CUfunction* handle, CUmodule module_handle, const char* name) {
  return Call::run(__func__, [&](Call& call) {
    const std::shared_ptr<Module> module = call.find(call.library.modules, module_handle);
    const ptx::Kernel& kernel = find_named(module->program->kernels, name);
    const std::lock_guard lock(module->mutex);
    uint64_t& function = module->function_handles[&kernel];
    if (function == 0)
      function = call.library.functions.add(std::make_shared<Function>(
          module->context, module->program, kernel, module->ptx_architecture,
          std::max<int64_t>(kSharedBytesPerBlock - static_cast<int64_t>(kernel.shared_bytes), 0)));
    give(handle, reinterpret_cast<CUfunction>(function));
  });
}

CUresult cuModuleGetGlobal_v2(CUdeviceptr* address, size_t* bytes, CUmodule handle,
                              const char* name) {
  return Call::run(__func__, [&](Call& call) {
    const std::shared_ptr<Module> module = call.find(call.library.modules, handle);
    const Allocation& variable = *find_named(module->program->variables, name);
    require(address != nullptr || bytes != nullptr);
    if (address != nullptr)
      *address = variable.base;
    if (bytes != nullptr)
      *bytes = variable.bytes;
  });
}
