#pragma once

// What the runtime has said of the program's data, and the names that findings give it.

#include <atomic>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "check/events/types.h"
#include "check/report/finding.h"

struct tenure_data_event;

namespace tenure::check {

/// A clause of a construct.
struct Clause {
  explicit Clause(const tenure_data_event& event);

  /// "map(to: b[0:n])".
  std::string spelled(std::string_view map_type) const;
  /// "`target data` maps it with map(to: b[0:n])".
  std::string describe(std::string_view verb) const;

  std::string item;  ///< "b[0:n]", or empty.
  std::string construct;
  SourceFrame place;
  bool copies_to;
  bool copies_from;
  bool is_implicit;
};

struct MappedData {
  enum class Origin { kMap, kDeclaration, kAllocation };

  MappedData(const tenure_data_event& event, Origin origin);

  /// "b" for b[0:n].
  std::string variable() const;
  /// "b[311]", "total" or "byte 12 of s". `element_bytes` may be zero.
  std::string name_at(Address address, uint32_t element_bytes) const;
  /// Names the variable, and says where and how it was mapped.
  void explain_in(Finding& finding) const;

  const Origin origin;
  const Clause clause;
  const Address device;
  const uint64_t bytes;
  const uint64_t host;
  const uint64_t host_base;

  /// Both copies hold the same data, unless one of them has been written since the last transfer.
  mutable std::atomic<bool> mirrors_host;
  mutable std::atomic<bool> was_fetched = false;
  /// That has been reported, and its copy back would only be the same mistake again.
  mutable std::atomic<bool> was_used_unset = false;
  /// The latest `target update`, until its copy is made.
  mutable std::atomic<std::shared_ptr<const Clause>> update;
};
using MappingPtr = std::shared_ptr<const MappedData>;

/// Thread-safe.
class Mappings {
 public:
  struct Ended {
    MappingPtr mapping;
    Clause clause;
  };
  /// A range that lies in one mapping, or in none.
  struct Stretch {
    Address begin = 0;
    Address end = 0;
    MappingPtr mapping;
  };

  void add(MappingPtr mapping);
  /// Null if no mapping starts at the event's address.
  MappingPtr end(const tenure_data_event& event);

  Stretch around(Address address) const;
  /// The live one that an overrun to `address` most likely left.
  MappingPtr nearest(Address address) const;
  /// The latest that held this address, on the device or on the host.
  std::optional<Ended> ended_at(Address address) const;
  std::vector<MappingPtr> snapshot() const;

 private:
  static constexpr size_t kMostEnded = 4096;

  mutable std::mutex mutex_;
  std::map<Address, MappingPtr> live_;
  std::deque<Ended> ended_;  ///< Newest first.
};

}  // namespace tenure::check
