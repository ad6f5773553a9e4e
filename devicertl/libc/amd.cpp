// On AMD's GPUs the host prints.

#include "host_call.h"
#include "libc.h"

using namespace tenure;

/// Debian's ROCm asks this whether to flush tiny numbers to zero, and clang 22 no longer answers.
extern "C" [[gnu::weak]] const __attribute__((address_space(4))) bool __oclc_daz_opt = false;

namespace {

// The host reads the format to learn how long the arguments are, and then asks for each string.
TENURE_CALLS_HOST int print_by(HostCall::Number number, Stream stream, const char* format,
                               const void* arguments) {
  HostCall call(number);
  if (number == HostCall::kPrintToStream || number == HostCall::kPrintToStreamPacked)
    call.send(static_cast<u64>(stream));
  call.send(format, length_of(format) + 1);
  call.send(static_cast<const char*>(arguments), call.receive()[0]);
  for (;;) {
    const u64* const answer = call.receive();
    const auto* const text = reinterpret_cast<const char*>(answer[1]);
    if (!call.in_any_lane(text != nullptr))
      return static_cast<int>(answer[0]);
    call.send(text, text != nullptr ? length_of(text) + 1 : 0);
  }
}

}  // namespace

int tenure::print(Stream stream, const char* format, const void* arguments, Arguments form) {
  if (!HostCall::is_served())
    return -1;
  // A region that names `stderr` is given the host's pointer, which is neither of these.
  const u32 plain = stream == Stream::kOutput   ? HostCall::kPrint
                    : stream == Stream::kErrors ? HostCall::kPrintError
                                                : HostCall::kPrintToStream;
  const u32 to_packed =
      form == Arguments::kVariadic ? HostCall::kPrintPacked - HostCall::kPrint : 0;
  // The lanes of one call must agree on its number, so each stream has a call of its own.
  int written = -1;
#pragma nounroll
  for (u32 number = HostCall::kPrint; number <= HostCall::kPrintToStream; ++number) {
    if (number == plain)
      written = print_by(HostCall::Number(number + to_packed), stream, format, arguments);
    gpu::sync_lanes(gpu::kAllLanes);
  }
  return written;
}

void tenure::fail_assertion(const char* condition, const char* file, u32 line,
                            const char* function) {
  const struct {
    const char* file;
    u32 line;
    const char* function;
    const char* condition;
  } arguments{file, line, function, condition};
  print(Stream::kErrors, "%s:%u: %s: Assertion `%s' failed.\n", &arguments, Arguments::kAligned);
  __builtin_trap();
}

void tenure::fail(const char* reason) {
  if (gpu::is_first_of(gpu::active_lanes()))
    print(Stream::kErrors, "OpenMP device runtime: %s\n", &reason, Arguments::kAligned);
  gpu::sync_lanes(gpu::kAllLanes);
  __builtin_trap();
}

TENURE_LIBC void abort() { end_process(HostCall::kAbort, 0); }
