#pragma once

// What the runtime and the drivers' checkers tell the checks of the host's memory.

#include <atomic>
#include <functional>

#include "check/data/contents.h"
#include "check/words/sites.h"
#include "common/base/host_range.h"

namespace tenure::check {

/// What a clause names.
struct Section {
  Range range;
  /// The pointer or array that it counts from.
  HostAddress base = 0;
  std::string_view text;
  SourceFrame place;
};

/// The device's side of a mapping.
struct DeviceCopy {
  MappingPtr mapping;
  std::shared_ptr<Contents> contents;
  /// Who last wrote the byte at an offset into the contents.
  std::function<Finding::Note(uint64_t offset)> describe_writer;
};

/// An access to the host's memory, by a copy or a kernel of a `nowait` construct.
struct DeferredUse {
  std::shared_ptr<const Promise> promise;
  bool writes = false;
  /// Null for a kernel.
  MappingPtr mapping;
  Finding::Note note;
};

/// A copy that has brought bytes which nothing wrote.
struct UnsetCopy {
  MappingPtr mapping;
  /// The host's counterpart of the mapping's first byte.
  HostAddress origin = 0;
  uint32_t element_bytes = 0;
  /// It lacks the headline and the host's read.
  Finding finding;
};

/// Thread-safe. Call it with none of the checker's locks held.
class HostObserver {
 public:
  /// Whether this is a checking build, whose host code tells of its reads and writes. Mistakes are
  /// then reported where they do harm, and not where they might.
  virtual bool sees_accesses() const = 0;

  /// The program's line that led to this call.
  virtual Whereabouts caller() = 0;
  /// The variable of that name that has the bytes, if the debug information tells.
  virtual std::optional<NamedData> describe(Range range, std::string_view name) = 0;
  /// For the device memory at `address`, which that line is allocating.
  virtual ProvenancePtr provenance_of_allocation(Address address, uint64_t bytes) = 0;

  /// Reports a section that leaves its variable or block, and gives the part that does not.
  virtual Range check_section(const Section& section) = 0;
  /// The region there is being given the variable's value, and no clause has asked for that.
  virtual void pass_scalar(std::string_view variable, const SourceFrame& region) = 0;
  /// Reports the mappings there whose host memory is gone. False if there are none.
  virtual bool report_outlived_mappings(Range range) = 0;

  /// The result is null if nothing is known of the host's memory there.
  virtual ProvenancePtr mapped(DeviceCopy copy) = 0;
  /// `clause` has ended it, and its copies are complete.
  virtual void unmapped(const MappedData& mapping, const Clause& clause) = 0;
  /// The bytes are about to be sent or fetched, as `clause` says. The promise may be null.
  virtual void copy(const MappingPtr& mapping, Range host, const Clause& clause,
                    const std::shared_ptr<const Promise>& promise) = 0;
  virtual void receive_unset(Range host, UnsetCopy copy) = 0;

  // These two come as a kernel ends.
  virtual void kernel_wrote(const MappedData& mapping) = 0;
  virtual void kernel_used(std::span<const Range> host, DeferredUse use) = 0;
  /// A kernel seems to be waiting for someone, or one that did has ended.
  virtual void kernel_polls(bool has_begun) = 0;

 protected:
  ~HostObserver() = default;
};

/// Null unless `tenure check` has preloaded its library for the host.
TENURE_PROCESS_WIDE extern HostObserver* host_observer;

inline Whereabouts host_caller() {
  return host_observer != nullptr ? host_observer->caller() : Whereabouts();
}

inline bool is_host_seen() { return host_observer != nullptr && host_observer->sees_accesses(); }

}  // namespace tenure::check
