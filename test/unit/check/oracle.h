#pragma once

// Happens-before as a textbook has it: a whole vector clock for each thread, and every access to
// every byte kept for ever. It shares no code with the model.

#include <algorithm>
#include <array>
#include <map>
#include <vector>

#include "check/events/types.h"

namespace tenure::check {

class Oracle {
 public:
  /// Threads are numbered through all teams of all launches.
  Oracle(size_t teams, size_t threads_per_team)
      : threads_per_team_(threads_per_team), threads_(teams * threads_per_team) {
    for (size_t id = 0; id < threads_.size(); ++id) {
      threads_[id].clock.resize(threads_.size());
      threads_[id].clock[id] = 1;
    }
  }

  /// The second lot follow all that the first have done.
  void meet(const std::vector<size_t>& arrived, const std::vector<size_t>& waiting) {
    Clock met;
    for (const size_t id : arrived)
      join(met, snapshot(id));
    for (const size_t id : waiting)
      join(threads_[id].clock, met);
  }

  void lock(size_t id, int key) { join(threads_[id].clock, locks_[{team_of(id), key}]); }
  void unlock(size_t id, int key) { locks_[{team_of(id), key}] = snapshot(id); }

  void fence(size_t id, Ordering ordering) {
    Thread& thread = threads_[id];
    for (size_t scope = 0; scope <= static_cast<size_t>(ordering.scope) && acquires(ordering.order);
         ++scope)
      join(thread.clock, thread.pending[scope]);
    if (releases(ordering.order))
      std::fill_n(thread.fenced.begin(), static_cast<size_t>(ordering.scope) + 1, snapshot(id));
  }

  /// True if it races with an earlier access.
  bool access(size_t id, Address address, uint32_t bytes, Ordering ordering, bool reads,
              bool writes) {
    Thread& thread = threads_[id];
    const bool is_wide = ordering.scope == Scope::kDevice;
    if (ordering.is_atomic() && reads) {
      for (const Release& release : sequences_[address]) {
        if (release.team == team_of(id))
          join(acquires(ordering.order) ? thread.clock : thread.pending[0], release.for_team);
        if (is_wide)
          join(acquires(ordering.order) ? thread.clock : thread.pending[1], release.for_device);
      }
    }

    bool races = false;
    for (Address byte = address; byte < address + bytes; ++byte) {
      for (const Record& old : records_[byte]) {
        const bool are_atomic = ordering.is_atomic() && old.ordering.is_atomic() &&
                                (team_of(old.thread) == team_of(id) ||
                                 (is_wide && old.ordering.scope == Scope::kDevice));
        races |= (writes || old.writes) && !are_atomic && thread.clock[old.thread] < old.time;
      }
      records_[byte].push_back({id, thread.clock[id], ordering, writes});
      if (writes && !ordering.is_atomic())
        sequences_.erase(byte);
    }

    if (ordering.is_atomic() && writes) {
      if (!reads)
        sequences_.erase(address);
      const std::array carried =
          releases(ordering.order) ? std::array{thread.clock, snapshot(id)} : thread.fenced;
      sequences_[address].push_back({team_of(id), carried[0], is_wide ? carried[1] : Clock()});
    }
    return races;
  }

 private:
  using Clock = std::vector<int>;
  struct Thread {
    Clock clock;
    /// For the team, and for the device.
    std::array<Clock, 2> fenced;
    std::array<Clock, 2> pending;
  };
  struct Record {
    size_t thread;
    int time;
    Ordering ordering;
    bool writes;
  };
  struct Release {
    size_t team;
    Clock for_team;
    Clock for_device;
  };

  static void join(Clock& into, const Clock& from) {
    into.resize(std::max(into.size(), from.size()));
    for (size_t id = 0; id < from.size(); ++id)
      into[id] = std::max(into[id], from[id]);
  }
  /// What the thread does afterwards is not in it.
  Clock snapshot(size_t id) {
    Clock clock = threads_[id].clock;
    ++threads_[id].clock[id];
    return clock;
  }
  size_t team_of(size_t id) const { return id / threads_per_team_; }

  const size_t threads_per_team_;
  std::vector<Thread> threads_;
  std::map<std::pair<size_t, int>, Clock> locks_;
  std::map<Address, std::vector<Release>> sequences_;
  std::map<Address, std::vector<Record>> records_;
};

}  // namespace tenure::check
