// What HIP links to and the software GPU lacks. Each says so when it is called, and fails the run.

#include "sim/hsa/call.h"

using namespace tenure::sim::hsa;

namespace {

hsa_status_t refuse(const char* name) {
  return Call::run(name, [&](const Call& call) {
    return call.diagnose(HSA_STATUS_ERROR,
                         {tenure::FindingKind::kUnsupported,
                          fmt::format("the software GPU does not support {}", name)});
  });
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

hsa_status_t hsa_amd_coherency_set_type() { return refuse(__func__); }
hsa_status_t hsa_amd_image_create() { return refuse(__func__); }
hsa_status_t hsa_amd_interop_map_buffer() { return refuse(__func__); }
hsa_status_t hsa_amd_interop_unmap_buffer() { return refuse(__func__); }
hsa_status_t hsa_amd_ipc_memory_attach() { return refuse(__func__); }
hsa_status_t hsa_amd_ipc_memory_create() { return refuse(__func__); }
hsa_status_t hsa_amd_ipc_memory_detach() { return refuse(__func__); }
hsa_status_t hsa_amd_queue_cu_set_mask() { return refuse(__func__); }
hsa_status_t hsa_amd_signal_value_pointer() { return refuse(__func__); }
hsa_status_t hsa_amd_svm_prefetch_async() { return refuse(__func__); }
hsa_status_t hsa_executable_agent_global_variable_define() { return refuse(__func__); }
hsa_status_t hsa_ext_image_create() { return refuse(__func__); }
hsa_status_t hsa_ext_image_create_with_layout() { return refuse(__func__); }
hsa_status_t hsa_ext_image_data_get_info() { return refuse(__func__); }
hsa_status_t hsa_ext_image_destroy() { return refuse(__func__); }
hsa_status_t hsa_ext_image_export() { return refuse(__func__); }
hsa_status_t hsa_ext_image_import() { return refuse(__func__); }
hsa_status_t hsa_ext_sampler_create() { return refuse(__func__); }
hsa_status_t hsa_ext_sampler_destroy() { return refuse(__func__); }
hsa_status_t hsa_memory_deregister() { return refuse(__func__); }
hsa_status_t hsa_memory_register() { return refuse(__func__); }

}  // extern "C"
#pragma GCC visibility pop
