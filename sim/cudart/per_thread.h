#pragma once

#include "sim/cuda_libraries/export.h"
#include "sim/cudart/call.h"

namespace tenure::sim::cudart {

/// For the call that this thread is in.
bool& is_default_stream_per_thread();

template <auto kFunction>
struct PerThread;

template <class... Parameters, cudaError_t (*kFunction)(Parameters...)>
struct PerThread<kFunction> {
  static cudaError_t call(Parameters... arguments) {
    is_default_stream_per_thread() = true;
    const cudaError_t status = kFunction(arguments...);
    is_default_stream_per_thread() = false;
    return status;
  }
};

}  // namespace tenure::sim::cudart

/// Exports the twin of a function, whose name has that suffix.
#define TENURE_PER_THREAD(function, suffix) \
  TENURE_EXPORT(function##suffix, tenure::sim::cudart::PerThread<function>::call)
