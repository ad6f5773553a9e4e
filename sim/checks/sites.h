#pragma once

#include <atomic>
#include <deque>
#include <map>
#include <mutex>
#include <optional>

#include "check/report/finding.h"
#include "sim/checks/source_outline.h"
#include "sim/checks/stamp.h"
#include "sim/core/observer.h"

namespace tenure::sim::checks {

enum class Use : uint8_t { kRead, kWrite, kAtomicRead, kAtomicWrite };

constexpr bool is_atomic(Use use) { return use >= Use::kAtomicRead; }
constexpr bool is_write(Use use) { return use == Use::kWrite || use == Use::kAtomicWrite; }

/// Each lock sets one bit, which holds for one launch.
using LockSet = uint32_t;

inline bool is_same_line(const SourceFrame& a, const SourceFrame& b) {
  return a.line == b.line && a.file == b.file;
}

/// Where in the source an instruction is, as its author would say it.
struct Whereabouts {
  /// The program's own line, or else the best that is known.
  SourceFrame place;
  /// The line of a library's header or runtime that `place` led to.
  SourceFrame inside;
  /// The calls that led to `place`, from within the region.
  std::vector<SourceFrame> callers;
  /// The source at `place`, if it can be read.
  std::optional<std::string> text;
  /// What the source says, for an instruction that does not.
  bool is_atomic = false;
  bool is_relaxed = false;
  bool takes_lock = false;
  /// Of the file, if it is C or C++.
  std::shared_ptr<const SourceOutline> outline;
  /// No statement asked for it here: it is the device runtime's, or the optimiser has moved it.
  bool is_of_directive = false;
  /// The source has only one thread of a team come here.
  bool is_sequential = false;
  /// The runtime's own line tables say so.
  bool is_in_runtime = false;

  bool has_statement() const { return text && !is_of_directive; }
  /// Adds `note` at this place, with the lines that it led to and came from.
  void explain_in(Finding& finding, std::string note) const;
};

/// An instruction that accesses memory, together with the locks that are held.
class Site {
 public:
  SiteId id = 0;
  Use use = Use::kRead;
  LockSet locks = 0;
  uint32_t bytes = 0;
  CodeAddress code = 0;
  mutable std::atomic<bool> is_compare_and_swap = false;
  /// It has been seen to store another value than an unordered store did.
  mutable std::atomic<bool> stores_other_values = false;

  bool is_in_callee() const { return calls_.size() > 1; }

 private:
  friend class Sites;

  /// As they were when it was first met.
  std::vector<std::pair<CodeAddress, std::string>> calls_;
  mutable std::once_flag is_located_;
  mutable Whereabouts whereabouts_;
};

/// The sites of one kernel, over all its launches. Thread-safe.
class Sites {
 public:
  explicit Sites(const KernelLaunch& launch);

  /// If the ids have run out, it is a site of no known place.
  const Site& intern(const Team& team, const WarpStep& step, Use use, uint32_t bytes,
                     LockSet locks);
  const Site& operator[](SiteId id) const;
  /// Slow the first time.
  const Whereabouts& locate(const Site& site) const;

  /// "the target region in main at line 12".
  const std::string& title() const { return title_; }

  /// How many launches have been held back for others to overtake.
  std::atomic<int> held_launches = 0;
  std::atomic<bool> has_barriers = false;

 private:
  const std::string title_;
  const std::string function_;
  const std::function<std::vector<SourceFrame>(CodeAddress)> locate_;
  const bool hides_ordering_;
  mutable std::mutex mutex_;
  std::deque<Site> sites_;
  std::map<std::tuple<CodeAddress, Use, LockSet>, SiteId> ids_;
};

}  // namespace tenure::sim::checks
