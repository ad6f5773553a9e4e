#pragma once

// The calls of LLVM libc's GPU code, and the service of those that need nothing of the device.

#include <cstdint>
#include <string>

#include "common/rpc/port.h"

namespace tenure::rpc {

/// The numbers are libc's.
enum class Call : uint16_t {
  kNothing = 0,
  kExit = 1,
  kWriteToStdout = 2,
  kWriteToStderr = 3,
  kWriteToStream = 4,
  kWriteLine = 5,
  kMalloc = 10,
  kFree = 11,
  kHostFunction = 12,
  kAbort = 13,
  kFeof = 14,
  kFerror = 15,
  kClearerr = 16,
  kFflush = 19,
  kPrintToStdout = 21,
  kPrintToStderr = 22,
  kPrintToStream = 23,
  /// These take arguments with no padding between them, as AMD GPUs lay them out.
  kPrintPackedToStdout = 24,
  kPrintPackedToStderr = 25,
  kPrintPackedToStream = 26,
};

/// Serves output to the standard streams and calls of host functions. Answers false for the rest.
bool serve_without_device(Call call, Port& port);

/// "fopen", or another that is not served; nothing for any other number.
std::string_view function_behind(Call call);

}  // namespace tenure::rpc
