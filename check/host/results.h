#pragma once

#include <set>
#include <vector>

#include "check/data/host_observer.h"
#include "check/host/object.h"

namespace tenure::check {

/// The bytes of a mapping that kernels have written, and that the host lacks. The caller lets one
/// thread in at a time.
///
/// Libraries write to the host's memory unseen. So what the host held when its bytes went out of
/// date is kept, and a byte that has changed since is the host's own again.
class Results {
 public:
  /// Those of a live mapping, which follow its contents. `object` may be null.
  Results(DeviceCopy copy, std::shared_ptr<HostObject> object);

  /// What `clause` is about to destroy of them, which the host will lack for good. Null if nothing.
  std::shared_ptr<Results> lose(Range range, const Clause& clause);

  /// Has the host's accesses to them call the checker. Call it after each kernel that writes.
  void watch();
  /// The host's bytes may change, or have lost their flags.
  void expect_changes(Range range);
  /// The host has values of its own there, which are newer.
  void supersede(Range range);

  /// Calls `visit` for each run of bytes there whose values the host lacks, until it says false.
  void for_each_stale(Range range, const std::function<bool(Range)>& visit);
  /// The same for those that no kernel has read either.
  void for_each_unread(Range range, const std::function<void(Range)>& visit);
  bool has_any(Range range) const;

  /// What a finding says of the results at `address`. It lacks the headline and the read.
  Finding explain(HostAddress address) const;
  std::string name_at(HostAddress address) const;

  Range range() const { return range_; }
  /// Of a live mapping, these are offsets into its contents.
  uint64_t offset_of(HostAddress address) const { return address - origin_; }
  HostAddress address_of(uint64_t offset) const { return origin_ + offset; }
  bool is_lost() const { return loss_.has_value(); }
  bool has_host_memory() const { return !object || object->is_alive(); }

  const MappingPtr mapping;
  /// Null once they are lost.
  const std::shared_ptr<Contents> contents;
  std::shared_ptr<HostObject> object;
  /// The instructions that have been reported for reading them.
  std::set<uintptr_t> readers;

 private:
  struct Loss {
    Clause clause;
    Finding::Note writer;
    uint32_t element_bytes = 0;
    /// Some of the device's bytes were never set, and would spoil the host's.
    bool had_gaps = false;
  };

  Results(const Results& live, Range range, Loss loss);

  std::byte* earlier(HostAddress address) const {
    return earlier_.get() + (address - range_.begin);
  }
  std::string advise() const;

  const Range range_;
  const HostAddress origin_;
  ByteSet ahead_;
  ByteSet unread_;
  std::shared_ptr<std::byte[]> earlier_;
  /// For each piece of the range, whether its flags and its earlier bytes are in place.
  std::vector<bool> is_watched_;
  std::function<Finding::Note(uint64_t offset)> describe_writer_;
  std::optional<Loss> loss_;
};

}  // namespace tenure::check
