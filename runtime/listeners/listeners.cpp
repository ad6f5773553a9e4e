#include "runtime/listeners/listeners.h"

#include "common/os/fault_handler.h"
#include "runtime/mapping/copy_faults.h"

namespace tenure::runtime {

void start_listeners(Target target, const backend::Driver& driver) {
  listen_for_info();
  listen_for_checker(target, driver);
  listen_for_transfers();
  listen_for_tool();
  explain_faults_with([](const HostFault& fault) {
    return fault.may_be_expected && !fault.is_unmapped
               ? std::nullopt
               : Copying::explain_fault(fault.address, !fault.may_be_expected);
  });
}

}  // namespace tenure::runtime
