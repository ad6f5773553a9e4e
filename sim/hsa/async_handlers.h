#pragma once

#include "dynamic_hsa/api/hsa_ext_amd.h"
#include "sim/core/driver.h"
#include "sim/hsa/service_thread.h"

namespace tenure::sim::hsa {

struct AsyncHandler {
  SignalPtr signal;
  hsa_signal_condition_t condition;
  hsa_signal_value_t operand;
  hsa_amd_signal_handler function;
  void* data;
};

/// Calls handlers one at a time, each when its signal meets its condition.
class AsyncHandlers : public ServiceThread<AsyncHandler> {
 public:
  explicit AsyncHandlers(const Driver& driver);
};

}  // namespace tenure::sim::hsa
