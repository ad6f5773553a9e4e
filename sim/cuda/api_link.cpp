// The driver's linker. Its result is the PTX modules end to end, which are linked when loaded.

#include "sim/cuda/call.h"

using namespace tenure::sim::cuda;

CUresult cuLinkCreate_v2(unsigned option_count, CUjit_option* options, void** option_values,
                         CUlinkState* handle) {
  return Call::run(__func__, [&](Call& call) {
    require(handle != nullptr);
    give_handle(handle, call.library.links,
                std::make_shared<Link>(call.healthy_context(),
                                       ErrorLog(option_count, options, option_values)));
  });
}

CUresult cuLinkAddData_v2(CUlinkState handle, CUjitInputType type, void* data, size_t bytes,
                          const char* /*name*/, unsigned /*option_count*/,
                          CUjit_option* /*options*/, void** /*option_values*/) {
  return Call::run(__func__, [&](Call& call) {
    const std::shared_ptr<Link> link = call.find(call.library.links, handle);
    require(data != nullptr && bytes != 0);
    if (type != CU_JIT_INPUT_PTX)
      link->log.refuse({"it links only PTX"}, CUDA_ERROR_NOT_SUPPORTED);
    const std::string_view text(static_cast<const char*>(data), bytes);
    link->text.append(text.substr(0, text.find('\0'))).push_back('\n');
  });
}

CUresult cuLinkComplete(CUlinkState handle, void** image, size_t* bytes) {
  return Call::run(__func__, [&](Call& call) {
    std::string& text = call.find(call.library.links, handle)->text;
    give(image, text.data());
    if (bytes != nullptr)
      *bytes = text.size() + 1;
  });
}

CUresult cuLinkDestroy(CUlinkState handle) {
  return Call::run(__func__, [&](Call& call) { call.remove(call.library.links, handle); });
}
