#pragma once

// What the runtime has said of the program's data, and the names that findings give it.

#include <atomic>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "check/events/types.h"
#include "check/report/finding.h"
#include "common/base/named_data.h"

struct tenure_data_event;

namespace tenure::check {

/// A clause of a construct.
struct Clause {
  explicit Clause(const tenure_data_event& event);

  /// `call` is "cudaMemcpyAsync" or its like.
  Clause(const char* call, SourceFrame place);

  /// It stands for a call of CUDA's runtime, or for a __device__ variable.
  bool is_of_cuda() const { return construct.starts_with("cu") || construct == "__device__"; }
  /// "map(to: b[0:n])".
  std::string spelled(std::string_view map_type) const;
  /// "`#pragma omp target update from(b[0:n])`".
  std::string spelled_update(std::string_view direction) const;
  /// "target data", as the program has it.
  std::string directive() const;
  /// "`target data` maps it with map(to: b[0:n])".
  std::string describe(std::string_view verb) const;

  std::string item;  ///< "b[0:n]", or empty.
  std::string construct;
  SourceFrame place;
  bool copies_to = false;
  bool copies_from = false;
  bool is_implicit = false;
  /// It sends the host's bytes, whatever the device has there.
  bool overwrites = false;
};

/// What the host's side knows of a variable or an allocation. Thread-safe.
class Provenance {
 public:
  struct Label {
    std::string name;  ///< It may be empty.
    /// What comes before the first element.
    uint64_t header_bytes = 0;
  };

  virtual ~Provenance() = default;
  virtual Label label() const = 0;
  /// Says where it was allocated.
  virtual void explain_in(Finding& finding) const = 0;
  /// "it is freed", once that is so.
  virtual std::optional<Finding::Note> ending() const = 0;
};
using ProvenancePtr = std::shared_ptr<const Provenance>;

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
  /// It may be null. It is set before other threads can find the mapping.
  ProvenancePtr provenance;
  /// Of a Fortran variable. It is set then too.
  std::optional<NamedData> shape;

  /// Both copies hold the same data, unless one of them has been written since the last transfer.
  mutable std::atomic<bool> mirrors_host;
  mutable std::atomic<bool> was_fetched = false;
  /// That has been reported, and its copy back would only be the same mistake again.
  mutable std::atomic<bool> was_used_unset = false;
  /// The latest `target update`, until its copy is made.
  mutable std::atomic<std::shared_ptr<const Clause>> update;
  /// Where the latest copy to the host would put the first byte, or zero.
  mutable std::atomic<uint64_t> fetched_to = 0;
  /// For a kernel that reads Contents::outdated. It lacks the headline and that read.
  mutable std::atomic<std::shared_ptr<const Finding>> why_outdated;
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
