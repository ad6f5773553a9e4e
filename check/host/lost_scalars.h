#pragma once

#include <map>
#include <mutex>

#include "check/instrument/interface.h"
#include "check/report/finding.h"

namespace tenure::check {

/// The scalars that the compiler has seen a region set in vain. Thread-safe.
class LostScalars {
 public:
  void add(const instrument::LostScalar& scalar);
  /// The region there is being given the variable's value, and no clause has asked for that.
  void check(std::string_view variable, const SourceFrame& region) const;

 private:
  struct Places {
    SourceFrame write;
    SourceFrame read;
  };

  mutable std::mutex mutex_;
  /// By the region's line and file, and the variable.
  std::map<std::tuple<int, std::string, std::string>, Places> scalars_;
};

}  // namespace tenure::check
