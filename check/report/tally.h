#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "check/report/finding.h"

namespace tenure {

/// What has been checked and found: by a whole run, by one process, or since the last word from it.
struct TENURE_PROCESS_WIDE Tally {
  /// Findings that are one mistake become one, with the sum of their counts.
  void add(const Tally& other);

  bool has_offloaded() const { return kernels != 0 || has_data; }
  size_t count(Severity severity) const;
  /// "checked 3 kernels: 1 error (1 race), no warnings", and a line for each caveat.
  std::string summary() const;

  uint64_t kernels = 0;
  /// Something was mapped, allocated or copied.
  bool has_data = false;
  /// In the order of their arrival.
  std::vector<Finding> findings;
  /// The identities of the findings that the user has silenced.
  std::set<std::string> suppressed;
  /// What happened each time that the checker ran out of room.
  std::set<std::string> limits;
  bool is_interrupted = false;

 private:
  std::map<std::string, size_t> indices_;  ///< Of `findings`, by identity.
};

}  // namespace tenure
