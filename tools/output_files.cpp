#include "tools/output_files.h"

#include "check/report/page.h"
#include "common/os/environment.h"
#include "common/os/messages.h"
#include "tools/commands.h"
#include "tools/launch_environment.h"

namespace tenure::tool {
namespace {

namespace fs = std::filesystem;

/// The result is the path, unless each process has a file of its own.
Result<std::optional<std::string>> empty_file(const char* variable, const std::string& given,
                                              const fs::path& program) {
  apply({{variable, TENURE_TRY(output_path(given))}});
  const OutputFile file = OutputFile::from_environment(variable).value();
  if (file.is_per_process())
    return std::nullopt;
  std::string path = file.path();
  if (std::error_code ignored; fs::equivalent(path, program, ignored))
    return fail("cannot write {}: it is the program", given);
  if (fs::is_regular_file(path) && mpi_rank().value_or(0) == 0)
    fs::resize_file(path, 0);
  return path;
}

}  // namespace

Status start_findings(const char* variable, const std::optional<std::string>& typed,
                      FindingFormat format, const fs::path& program) {
  const std::optional<std::string> given = typed ? typed : env::text(variable);
  const std::optional<std::string> path =
      given ? TENURE_TRY(empty_file(variable, *given, program)) : std::nullopt;
  return path && !fs::is_other(*path) ? add_findings(*path, format, {}, program) : Status();
}

Status start_page(const Options& options, const std::string& program, bool has_findings) {
  if (!options.html)
    return {};
  if (fs::is_other(*options.html))
    return fail("cannot write {}: the page needs an ordinary file", *options.html);
  if (!has_findings && !options.kernels && !options.transfers)
    print_warning("the page will be empty: add --kernels or --transfers, or use `tenure check`");
  const std::optional<std::string> path =
      TENURE_TRY(empty_file(page::kVariable, *options.html, find_program(program)));
  return path ? page::start(*path, fs::path(program).filename().string()) : Status();
}

}  // namespace tenure::tool
