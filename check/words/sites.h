#pragma once

#include <atomic>
#include <deque>
#include <map>
#include <mutex>

#include "check/events/observer.h"
#include "check/order/work.h"
#include "check/report/finding.h"

namespace tenure::check {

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
  /// The line tables give it a statement's line. What the optimiser has moved, and what has been
  /// inlined from a device runtime, has none, or that of the region's directive.
  bool has_own_line = false;
  /// Its function has one of the names that device runtimes reserve.
  bool is_in_runtime = false;
  /// It has no line, or that of a library's header.
  bool is_in_library = false;
  /// The line tables give it any line at all.
  bool has_line = false;
  /// The symbol or name of the compiled function that holds it, if that is known.
  std::string routine;

  /// Adds `note` at this place, with the lines that it led to and came from.
  void explain_in(Finding& finding, std::string note) const;
  /// Puts those notes first, and makes this the finding's place.
  void lead(Finding& finding, std::string note) const;
};

/// `frames` go outwards. `region` has the function and the line of a kernel's directive.
Whereabouts whereabouts_of(std::vector<SourceFrame> frames, const SourceFrame& region,
                           size_t most_callers);

/// An instruction that accesses memory.
class Site {
 public:
  /// Sites are numbered as they are first reached.
  SiteId id = 0;
  uint32_t bytes = 0;

  // What it has been seen to do.
  /// It loads the value that a loop around compare-and-swap begins with, as a part of that atomic.
  mutable std::atomic<bool> seeds_swap = false;
  mutable std::atomic<bool> has_several_addresses = false;
  /// Several lanes have gone to one address.
  mutable std::atomic<bool> is_contended = false;
  mutable std::atomic<bool> is_under_lock = false;

 private:
  friend class Sites;

  /// As they were when it was first met.
  std::vector<std::pair<CodeAddress, std::string>> calls_;
  mutable std::once_flag is_located_;
  mutable Whereabouts whereabouts_;
};

/// Whose terms a finding is put in.
enum class Dialect : uint8_t {
  kOpenMp,
  kCuda,     ///< HIP's are the same.
  kRoutine,  ///< Of a library, such as cuBLAS.
};

/// The sites of one kernel, over all its launches. Thread-safe.
class Sites {
 public:
  explicit Sites(const KernelLaunch& launch);

  /// An instruction has one site for each way that it is called if `by_caller` is set, and else one
  /// in all. If the ids have run out, it is a site of no known place.
  const Site& intern(const Team& team, const WarpStep& step, uint32_t bytes,
                     bool by_caller = false);
  const Site& operator[](SiteId id) const;
  /// Slow the first time.
  const Whereabouts& locate(const Site& site) const;
  Whereabouts locate(const Team::CallStack& stack) const;

  /// "the target region in main at line 12".
  const std::string& title() const { return title_; }
  const SourceFrame& region() const { return region_; }
  Dialect dialect() const { return dialect_; }
  /// "team" or "block".
  const char* team_word() const { return dialect_ == Dialect::kOpenMp ? "team" : "block"; }

 private:
  const Dialect dialect_;
  const std::string title_;
  /// The function and the line of the region's directive.
  SourceFrame region_;
  const std::function<std::vector<SourceFrame>(CodeAddress)> locate_;
  mutable std::mutex mutex_;
  std::deque<Site> sites_;
  std::map<std::vector<CodeAddress>, SiteId> ids_;
};

/// Every launch that the checker makes is one of these.
struct NamedLaunch : Launch {
  std::shared_ptr<Sites> sites;
  Dim3 grid;
  Dim3 team;

  /// "team 3, thread 17".
  std::string name_thread(uint64_t team_index, ThreadId thread) const;
};

inline const NamedLaunch& named(const Launch& launch) {
  return static_cast<const NamedLaunch&>(launch);
}

/// One access, as a finding tells of it.
struct Actor {
  Author author;
  ThreadId thread = 0;
  const Site* site = nullptr;
  Use use = Use::kRead;

  static Actor of(const Author& author, Stamp stamp, Use use) {
    return {author, thread_of(stamp), &(*named(*author.launch).sites)[site_of(stamp)], use};
  }

  const Sites& sites() const { return *named(*author.launch).sites; }
  const Whereabouts& where() const { return sites().locate(*site); }
  std::string name() const { return named(*author.launch).name_thread(author.team, thread); }
};

}  // namespace tenure::check
