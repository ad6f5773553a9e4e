#include "check/report/translation.h"

#include <atomic>

#include "common/base/dialect.h"
#include "common/base/fortran_names.h"

namespace tenure::findings {

static constinit std::atomic<bool> uses_openacc = false;

void note_openacc() { uses_openacc = true; }

void translate(Finding& finding) {
  const bool is_fortran =
      is_fortran_file(finding.location.file) || is_fortran_file(finding.mapped_at.file);
  const Dialect dialect{is_fortran, uses_openacc};
  finding.headline = dialect.translate(finding.headline);
  finding.advice = dialect.translate(finding.advice);
  for (Finding::Note& note : finding.notes)
    note.text = dialect.translate(note.text);
}

}  // namespace tenure::findings
