// Names that LLVM's libomptarget exports and this runtime does not implement. They exist so that a
// program that merely links them starts. docs/runtime.md lists them.

#include "runtime/entries/exported.h"
#include "runtime/policy.h"

namespace tenure::runtime {

#define TENURE_UNSUPPORTED(name, feature)                                                    \
  TENURE_EXPORT void name() {                                                                \
    terminate("the program called " #name ", but Tenure's runtime does not support " feature \
              "; run it with --stock");                                                      \
  }

TENURE_UNSUPPORTED(__tgt_activate_record_replay, "record and replay")
TENURE_UNSUPPORTED(__tgt_target_kernel_replay, "record and replay")

}  // namespace tenure::runtime
