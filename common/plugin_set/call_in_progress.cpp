#include "common/plugin_set/call_in_progress.h"

namespace tenure {

[[gnu::tls_model(
    "initial-exec")]] constinit thread_local CallInProgress* CallInProgress::innermost = nullptr;

}  // namespace tenure
