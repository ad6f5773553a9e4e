#include "check/report/translation.h"

#include <atomic>

#include "check/report/source_files.h"
#include "common/base/dialect.h"
#include "common/base/fortran_names.h"
#include "common/base/text.h"

namespace tenure::findings {

static constinit std::atomic<bool> uses_openacc = false;

void note_openacc() { uses_openacc = true; }

void translate(Finding& finding) {
  // The name of an included file does not tell its language.
  const SourceFrame& directive = finding.mapped_at;
  const bool is_fortran =
      is_fortran_file(finding.location.file) || is_fortran_file(directive.file) ||
      trim(source_line(directive.file, directive.line).value_or("")).starts_with("!$");
  const Dialect dialect{is_fortran, uses_openacc};
  finding.headline = dialect.translate(finding.headline);
  finding.advice = dialect.translate(finding.advice);
  for (Finding::Note& note : finding.notes)
    note.text = dialect.translate(note.text);
}

}  // namespace tenure::findings
