#pragma once

#include <string_view>

#include "common/events/events.h"
#include "common/openmp/launch_geometry.h"
#include "runtime/compiler_abi.h"

namespace tenure::runtime {

/// One construct, as the compiled code asks for it.
struct Request {
  using Kind = events::Construct::Kind;

  /// By field, since the compiler would first clear an aggregate of this size, and slowly.
  Request(Kind kind, bool is_nowait, const Ident* ident, int64_t device, const void* return_address,
          const Clauses& clauses, const void* region = nullptr)
      : kind(kind),
        is_nowait(is_nowait),
        ident(ident),
        device(device),
        return_address(return_address),
        clauses(clauses),
        region(region) {}

  const char* source() const { return source_of(ident); }
  /// "target enter data".
  std::string_view name() const;
  /// "the target region at a.c:3".
  std::string describe() const;

  Kind kind;
  bool is_nowait;
  const Ident* ident;
  int64_t device;
  const void* return_address;
  Clauses clauses;
  /// These two are a target region's.
  const void* region;
  openmp::LaunchRequest launch;
};

/// Runs it on its device, or for `nowait` at least begins to. Answers false if it is for the host.
/// A failure ends the process.
bool execute(const Request& request) noexcept;

/// Goes on with what execute() left in a task, and sets `work` to null once that is over.
void resume(void*& work) noexcept;

}  // namespace tenure::runtime
