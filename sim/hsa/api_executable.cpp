// Code objects, executables and their symbols.

#include "common/os/messages.h"
#include "sim/hsa/call.h"

using namespace tenure::sim;
using namespace tenure::sim::hsa;

namespace {

hsa_status_t create(const Call& call, hsa_profile_t profile, bool is_frozen,
                    hsa_executable_t* created) {
  if (created == nullptr)
    return call.reject_null();
  if (profile > HSA_PROFILE_FULL)
    return call.reject_argument("no such profile");
  auto executable = std::make_shared<Executable>();
  executable->is_frozen = is_frozen;
  created->handle = call.runtime.executables.add(std::move(executable));
  return HSA_STATUS_SUCCESS;
}

hsa_status_t load(const Call& call, hsa_executable_t executable_handle, hsa_agent_t agent_handle,
                  Bytes file, hsa_loaded_code_object_t* loaded) {
  const std::shared_ptr<Executable> executable = call.find(executable_handle);
  if (!executable)
    return HSA_STATUS_ERROR_INVALID_EXECUTABLE;
  if (executable->is_frozen)
    return call.reject(HSA_STATUS_ERROR_FROZEN_EXECUTABLE, "the executable is frozen");
  const Agent* agent = call.find(agent_handle);
  if (agent == nullptr || !agent->is_gpu())
    return HSA_STATUS_ERROR_INVALID_AGENT;

  auto code_object = LoadedCodeObject::load(call.memory, *agent, file, call.runtime.version);
  if (!code_object) {
    tenure::print_note("software GPU: refusing a code object: " + code_object.error().reason);
    return code_object.error().status;
  }
  if (loaded != nullptr)
    loaded->handle = (*code_object)->image->base;
  executable->code_objects.push_back(std::move(*code_object));
  return HSA_STATUS_SUCCESS;
}

/// The image's address plus the symbol's index, so that the handle ends with its executable.
hsa_executable_symbol_t handle_of(const LoadedCodeObject& code_object, const Symbol& symbol) {
  return {code_object.image->base + (&symbol - code_object.symbols.data())};
}

hsa_status_t answer_for_kernel(const Symbol& symbol, hsa_executable_symbol_info_t attribute,
                               void* value) {
  const gfx9::KernelDescriptor& kernel = *symbol.kernel;
  switch (attribute) {
    case HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT: return answer<uint64_t>(value, symbol.address);
    case HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_KERNARG_SEGMENT_SIZE:
      return answer<uint32_t>(value, kernel.kernarg_bytes);
    case HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_KERNARG_SEGMENT_ALIGNMENT:
      return answer<uint32_t>(value, 16);
    case HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_GROUP_SEGMENT_SIZE:
      return answer<uint32_t>(value, kernel.group_segment_bytes);
    case HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_PRIVATE_SEGMENT_SIZE:
      return answer<uint32_t>(value, kernel.private_segment_bytes);
    case HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_DYNAMIC_CALLSTACK:
      return answer<bool>(value, kernel.uses_dynamic_stack());
    default: return HSA_STATUS_ERROR_INVALID_ARGUMENT;
  }
}

}  // namespace

hsa_status_t hsa_code_object_reader_create_from_memory(const void* bytes, size_t size,
                                                       hsa_code_object_reader_t* reader) {
  return Call::run(__func__, [&](const Call& call) {
    if (bytes == nullptr || reader == nullptr)
      return call.reject_null();
    if (size == 0)
      return call.reject_argument("the size is zero");
    reader->handle = call.runtime.readers.add(
        std::make_shared<Bytes>(static_cast<const std::byte*>(bytes), size));
    return HSA_STATUS_SUCCESS;
  });
}

hsa_status_t hsa_code_object_reader_destroy(hsa_code_object_reader_t reader) {
  return Call::run(__func__, [&](const Call& call) {
    return call.runtime.readers.remove(reader.handle, call.name)
               ? HSA_STATUS_SUCCESS
               : HSA_STATUS_ERROR_INVALID_CODE_OBJECT_READER;
  });
}

hsa_status_t hsa_code_object_deserialize(void* bytes, size_t size, const char* /*options*/,
                                         hsa_code_object_t* code_object) {
  return Call::run(__func__, [&](const Call& call) {
    if (bytes == nullptr || code_object == nullptr)
      return call.reject_null();
    if (size == 0)
      return call.reject_argument("the size is zero");
    // In the vendor's runtime the handle is the address of a copy, and LLVM 14 and 15 rely on that.
    const auto* first = static_cast<const std::byte*>(bytes);
    const auto copy = std::make_shared<std::vector<std::byte>>(first, first + size);
    code_object->handle = call.runtime.code_objects.add(copy, address_of(copy->data()));
    return HSA_STATUS_SUCCESS;
  });
}

hsa_status_t hsa_code_object_destroy(hsa_code_object_t code_object) {
  return Call::run(__func__, [&](const Call& call) {
    return call.runtime.code_objects.remove(code_object.handle, call.name)
               ? HSA_STATUS_SUCCESS
               : HSA_STATUS_ERROR_INVALID_CODE_OBJECT;
  });
}

hsa_status_t hsa_executable_create(hsa_profile_t profile, hsa_executable_state_t state,
                                   const char* /*options*/, hsa_executable_t* executable) {
  return Call::run(__func__, [&](const Call& call) {
    return create(call, profile, state == HSA_EXECUTABLE_STATE_FROZEN, executable);
  });
}

hsa_status_t hsa_executable_create_alt(hsa_profile_t profile,
                                       hsa_default_float_rounding_mode_t rounding,
                                       const char* /*options*/, hsa_executable_t* executable) {
  return Call::run(__func__, [&](const Call& call) {
    if (rounding > HSA_DEFAULT_FLOAT_ROUNDING_MODE_NEAR)
      return call.reject_argument("no such rounding mode");
    return create(call, profile, false, executable);
  });
}

hsa_status_t hsa_executable_destroy(hsa_executable_t handle) {
  return Call::run(__func__, [&](const Call& call) {
    const std::shared_ptr<Executable> executable =
        call.runtime.executables.remove(handle.handle, call.name);
    if (!executable)
      return HSA_STATUS_ERROR_INVALID_EXECUTABLE;
    for (const LoadedCodeObjectPtr& code_object : executable->code_objects) {
      call.runtime.code.remove(*code_object);
      call.memory.free(*code_object->image);
    }
    return HSA_STATUS_SUCCESS;
  });
}

hsa_status_t hsa_executable_load_agent_code_object(hsa_executable_t executable, hsa_agent_t agent,
                                                   hsa_code_object_reader_t reader,
                                                   const char* /*options*/,
                                                   hsa_loaded_code_object_t* loaded) {
  return Call::run(__func__, [&](const Call& call) {
    const std::shared_ptr<Bytes> file = call.runtime.readers.find(reader.handle, call.name);
    return file ? load(call, executable, agent, *file, loaded)
                : HSA_STATUS_ERROR_INVALID_CODE_OBJECT_READER;
  });
}

hsa_status_t hsa_executable_load_code_object(hsa_executable_t executable, hsa_agent_t agent,
                                             hsa_code_object_t code_object,
                                             const char* /*options*/) {
  return Call::run(__func__, [&](const Call& call) {
    const auto file = call.runtime.code_objects.find(code_object.handle, call.name);
    return file ? load(call, executable, agent, *file, nullptr)
                : HSA_STATUS_ERROR_INVALID_CODE_OBJECT;
  });
}

hsa_status_t hsa_executable_freeze(hsa_executable_t handle, const char* /*options*/) {
  return Call::run(__func__, [&](const Call& call) {
    const std::shared_ptr<Executable> executable = call.find(handle);
    if (!executable)
      return HSA_STATUS_ERROR_INVALID_EXECUTABLE;
    // This is when the vendor's runtime copies the code, and has the GPU drop its caches.
    for (const LoadedCodeObjectPtr& code_object : executable->code_objects)
      if (const hsa_status_t status = call.check_running(code_object->image->device);
          status != HSA_STATUS_SUCCESS)
        return status;
    if (executable->is_frozen.exchange(true))
      return call.reject(HSA_STATUS_ERROR_FROZEN_EXECUTABLE, "the executable is frozen already");
    for (const LoadedCodeObjectPtr& code_object : executable->code_objects)
      call.runtime.code.add(code_object);
    return HSA_STATUS_SUCCESS;
  });
}

hsa_status_t hsa_executable_validate(hsa_executable_t handle, uint32_t* result) {
  return Call::run(__func__, [&](const Call& call) {
    if (!call.find(handle))
      return HSA_STATUS_ERROR_INVALID_EXECUTABLE;
    // Loading has refused whatever would not be valid.
    return result != nullptr ? answer<uint32_t>(result, 0) : call.reject_null();
  });
}

hsa_status_t hsa_executable_get_symbol_by_name(hsa_executable_t handle, const char* name,
                                               const hsa_agent_t* agent_handle,
                                               hsa_executable_symbol_t* found) {
  return Call::run(__func__, [&](const Call& call) {
    const std::shared_ptr<Executable> executable = call.find(handle);
    if (!executable)
      return HSA_STATUS_ERROR_INVALID_EXECUTABLE;
    if (name == nullptr || found == nullptr)
      return call.reject_null();
    // Without an agent, only symbols of the whole program would match, and there are none.
    const Agent* agent = agent_handle != nullptr ? call.find(*agent_handle) : nullptr;
    for (const LoadedCodeObjectPtr& code_object : executable->code_objects)
      if (agent != nullptr && code_object->image->device == agent->device)
        if (const Symbol* symbol = code_object->symbol_named(name))
          return answer<hsa_executable_symbol_t>(found, handle_of(*code_object, *symbol));
    return HSA_STATUS_ERROR_INVALID_SYMBOL_NAME;
  });
}

hsa_status_t hsa_executable_iterate_symbols(
    hsa_executable_t handle,
    hsa_status_t (*callback)(hsa_executable_t, hsa_executable_symbol_t, void*), void* data) {
  return Call::run(__func__, [&](const Call& call) {
    const std::shared_ptr<Executable> executable = call.find(handle);
    if (!executable)
      return HSA_STATUS_ERROR_INVALID_EXECUTABLE;
    if (callback == nullptr)
      return call.reject_null();
    for (const LoadedCodeObjectPtr& code_object : executable->code_objects)
      for (const Symbol& symbol : code_object->symbols)
        if (const hsa_status_t status = callback(handle, handle_of(*code_object, symbol), data);
            status != HSA_STATUS_SUCCESS)
          return status;
    return HSA_STATUS_SUCCESS;
  });
}

hsa_status_t hsa_executable_symbol_get_info(hsa_executable_symbol_t handle,
                                            hsa_executable_symbol_info_t attribute, void* value) {
  return Call::run(__func__, [&](const Call& call) {
    const LoadedCodeObjectPtr code_object = call.runtime.code.find(handle.handle);
    if (!code_object || handle.handle - code_object->image->base >= code_object->symbols.size())
      return call.reject(HSA_STATUS_ERROR_INVALID_EXECUTABLE_SYMBOL,
                         "{:#x} is not a symbol of a frozen executable", handle.handle);
    if (value == nullptr)
      return call.reject_null();
    const Symbol& symbol = code_object->symbols[handle.handle - code_object->image->base];
    switch (attribute) {
      case HSA_EXECUTABLE_SYMBOL_INFO_TYPE:
        return answer<hsa_symbol_kind_t>(
            value, symbol.kernel ? HSA_SYMBOL_KIND_KERNEL : HSA_SYMBOL_KIND_VARIABLE);
      case HSA_EXECUTABLE_SYMBOL_INFO_NAME_LENGTH:
        return answer<uint32_t>(value, symbol.name.size());
      case HSA_EXECUTABLE_SYMBOL_INFO_NAME:
        return answer_text(value, symbol.name, symbol.name.size());
      case HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_ADDRESS:
        return answer<uint64_t>(value, symbol.address);
      case HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_SIZE: return answer<uint32_t>(value, symbol.bytes);
      default:
        return symbol.kernel ? answer_for_kernel(symbol, attribute, value)
                             : HSA_STATUS_ERROR_INVALID_ARGUMENT;
    }
  });
}
