#pragma once

// Which images the driver takes, and how it explains a refusal.

#include <span>
#include <string>

#include "common/base/error.h"
#include "sim/cuda/refusal.h"
#include "sim/ptx/image.h"

namespace tenure::sim::cuda {

/// Where the reason for a refused image goes: the caller's log, or else standard error.
class ErrorLog {
 public:
  ErrorLog() = default;
  /// The options of a call that compiles. Their values must outlive this.
  ErrorLog(unsigned count, const CUjit_option* options, void** values);

  [[noreturn]] void refuse(const Error& error, CUresult status) const;

  template <class T>
  T unwrap(Result<T> result, CUresult status) const {
    if (!result)
      refuse(result.error(), status);
    return std::move(*result);
  }

 private:
  char* buffer_ = nullptr;
  void** size_ = nullptr;
};

/// The driver's interface passes it without a size, so its own header must tell.
Bytes measure_fat_binary(const void* data);

/// Reads PTX, a cubin or a fat binary, if that device and that version of the driver can run it.
ptx::Image read_image(const void* data, int architecture, int driver_version, const ErrorLog& log);

}  // namespace tenure::sim::cuda
