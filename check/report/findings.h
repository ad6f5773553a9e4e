#pragma once

// The process's one log of findings. It prints each as it first comes, and passes it on to `tenure
// check`. Without that command it keeps the files, prints the summary and sets the status itself.
// Thread-safe.

#include <functional>
#include <string_view>

#include "check/report/finding.h"
#include "common/events/findings.h"

namespace tenure::findings {

// Call these only if findings are wanted.

/// Unless --only or --skip has left the kind out.
TENURE_PROCESS_WIDE bool is_wanted(FindingKind kind);

/// Says that a device is being checked, so that the run ends with a summary. `last_look` is called
/// just before that, after every finaliser of the program.
TENURE_PROCESS_WIDE void begin(std::function<void()> last_look);

TENURE_PROCESS_WIDE void report(Finding finding);
/// Those that are one mistake are printed as one, with the sum of their counts.
TENURE_PROCESS_WIDE void report_all(std::vector<Finding> findings);

/// The checker has run out of some room, and may have lost a finding. The summary says so.
TENURE_PROCESS_WIDE void note_limit(std::string_view what_happened);
/// After a mistake that the program cannot survive.
[[noreturn]] TENURE_PROCESS_WIDE void end_process(std::string_view why);
/// A signal is about to end the process.
void conclude_as_interrupted();

/// Replaces the line that a terminal shows of a long kernel. An empty text clears it.
TENURE_PROCESS_WIDE void show_progress(std::string_view text);

}  // namespace tenure::findings
