#pragma once

#include "check/report/finding.h"

namespace tenure::findings {

/// From now on, findings are in OpenACC's terms.
TENURE_PROCESS_WIDE void note_openacc();

/// Puts its words in the language and the directives of the program that it is about.
void translate(Finding& finding);

}  // namespace tenure::findings
