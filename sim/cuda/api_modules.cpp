// Modules, and the names in them.

#include <fstream>
#include <iterator>

#include "sim/cuda/call.h"
#include "sim/ptx/linker.h"

using namespace tenure;
using namespace tenure::sim;
using namespace tenure::sim::cuda;

namespace {

/// NVIDIA's guide says that loading a kernel may wait for all the work of its context.
void wait_to_load(const Context& context) { context.drain(); }

void load(Call& call, CUmodule* handle, const void* data, const ErrorLog& log = {}) {
  Context& context = call.healthy_context();
  require(handle != nullptr && data != nullptr);
  const ptx::Image image = read_image(data, context.model.architecture, call.library.version, log);
  std::shared_ptr<const ptx::Program> program =
      log.unwrap(ptx::link(image, call.memory, context.device), CUDA_ERROR_INVALID_PTX);
  // Of a cubin, ptxas has checked this.
  for (const auto& [name, kernel] : program->kernels)
    if (image.toolkit == 0 && kernel.shared_bytes > kSharedBytesPerBlock)
      log.refuse({fmt::format("{} declares {} bytes of shared memory, and the limit is {}", name,
                              kernel.shared_bytes, kSharedBytesPerBlock)},
                 CUDA_ERROR_INVALID_PTX);
  if (!call.library.loads_lazily)
    wait_to_load(context);
  give_handle(handle, call.library.modules,
              std::make_shared<Module>(context, std::move(program), image.architecture));
}

/// PTX does not tell, so its kernels get as many as leave room for the largest block.
int registers_of(const ptx::Kernel& kernel) {
  constexpr uint32_t kAssumed = kRegistersPerMultiprocessor / kMostThreadsPerBlock;
  return kernel.machine_registers.value_or(
      kernel.most_registers != 0 ? std::min(kernel.most_registers, kAssumed) : kAssumed);
}

bool uses_heap(const ptx::Kernel& kernel) {
  std::set<const ptx::Function*> seen;
  for (std::vector pending = {kernel.function}; !pending.empty();) {
    const ptx::Function& function = *pending.back();
    pending.pop_back();
    if (function.system_call != nullptr && (function.name == "malloc" || function.name == "free"))
      return true;
    for (const ptx::Function* callee : function.callees)
      if (seen.insert(callee).second)
        pending.push_back(callee);
  }
  return false;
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
  return Call::run(__func__, [&](Call& call) { load(call, handle, image); });
}

CUresult cuModuleLoad(CUmodule* handle, const char* path) {
  return Call::run(__func__, [&](Call& call) {
    require(path != nullptr);
    std::ifstream file(path, std::ios::binary);
    require(file.is_open(), CUDA_ERROR_FILE_NOT_FOUND);
    load(call, handle, std::string(std::istreambuf_iterator<char>(file), {}).c_str());
  });
}

CUresult cuModuleLoadDataEx(CUmodule* handle, const void* image, unsigned option_count,
                            CUjit_option* options, void** option_values) {
  return Call::run(__func__, [&](Call& call) {
    load(call, handle, image, ErrorLog(option_count, options, option_values));
  });
}

CUresult cuModuleUnload(CUmodule handle) {
  return Call::run(__func__, [&](Call& call) {
    call.current_context();
    const std::shared_ptr<Module> module = call.remove(call.library.modules, handle);
    call.library.belongings.remove_variables(*module->program);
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
    std::unique_lock lock(module->mutex);
    if (call.library.loads_lazily && !module->function_handles.contains(&kernel)) {
      lock.unlock();
      wait_to_load(module->context);
      lock.lock();
    }
    uint64_t& function = module->function_handles[&kernel];
    if (function == 0)
      function = call.library.functions.add(std::make_shared<Function>(
          module->context, module->program, kernel, module->ptx_architecture, registers_of(kernel),
          uses_heap(kernel),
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
