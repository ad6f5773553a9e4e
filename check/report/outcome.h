#pragma once

#include <sys/types.h>

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "check/report/files.h"
#include "check/report/tally.h"
#include "common/os/output_file.h"

namespace tenure {

/// The end of a checked run: its files, its summary and its verdict. `tenure check` keeps one for
/// all the processes of its command. A process that runs without that command keeps its own.
///
/// It takes its options from the environment.
class TENURE_PROCESS_WIDE Outcome {
 public:
  /// SARIF puts a finding at `program` if it has no place in the source.
  explicit Outcome(std::string program);

  /// Files get each distinct finding at once, in case we are killed.
  void add(pid_t process, const Tally& part);

  /// Completes the files and prints the summary. The result is the exit status: `status`, unless
  /// that is zero and the run has failed its checks.
  int conclude(int status, std::string_view why_nothing_was_offloaded);

 private:
  struct File {
    FindingFormat format;
    Tally unwritten;
    std::set<std::string> known;  ///< Identities.
  };

  void write(const std::string& path, File& file);

  const std::string program_;
  std::vector<std::pair<OutputFile, FindingFormat>> wanted_files_;
  std::map<std::string, File> files_;   ///< By path, which may differ for each process.
  std::map<std::string, Tally> pages_;  ///< Likewise.
  Tally tally_;
  bool has_failed_to_write_ = false;
};

}  // namespace tenure
