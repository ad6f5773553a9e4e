// The host ends the process.

#include "host_call.h"
#include "libc.h"

using namespace tenure;

extern "C" {
TENURE_FILLED_BY_HOST HostPorts __llvm_rpc_client;
}

TENURE_CALLS_HOST void tenure::end_process(HostCall::Number how, int status) {
  if (!HostCall::is_served())
    __builtin_trap();
  {
    HostCall call(how);
    call.send(0);
    call.send(status);
  }
  gpu::end_thread();
}

TENURE_LIBC void exit(int status) { end_process(HostCall::kExit, status); }
