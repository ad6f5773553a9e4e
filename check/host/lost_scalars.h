#pragma once

#include <map>
#include <mutex>

#include "check/instrument/interface.h"
#include "check/report/finding.h"

namespace tenure::check {

/// The scalars that the compiler has seen a region set in vain. Thread-safe.
class LostScalars {
 public:
  /// Never destroyed.
  static LostScalars& get();

  void add(const instrument::LostScalar& scalar);
  /// The region there is being given the variable's value, and no clause has asked for that.
  /// Fortran's notes leave out what a clause has asked for, so there an empty name stands for all.
  void check(std::string_view variable, const SourceFrame& region) const;

 private:
  struct Note {
    std::string variable;
    SourceFrame write;
    SourceFrame read;

    void report(const SourceFrame& region) const;
  };

  std::map<std::string, Note> notes_at(const SourceFrame& region) const;

  mutable std::mutex mutex_;
  /// By the region's line and file, and then by the variable.
  std::map<std::pair<int, std::string>, std::map<std::string, Note>> notes_;
};

}  // namespace tenure::check
