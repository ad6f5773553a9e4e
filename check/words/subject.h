#pragma once

#include <atomic>

#include "check/events/observer.h"
#include "check/words/mappings.h"

namespace tenure::check {

/// What the source calls the shared variable with this symbol.
std::string source_name(std::string_view symbol);

/// An allocation or a team's shared memory, and what the accesses to it tell of its elements.
class Storage {
 public:
  Storage(Address base, uint64_t bytes) : base(base), bytes(bytes) {}

  void note_size(uint32_t access_bytes) {
    if ((sizes_.load(std::memory_order_relaxed) >> access_bytes % 64 & 1) == 0)
      sizes_ |= uint64_t{1} << access_bytes % 64;
  }
  /// Bit N is set if a kernel has accessed N bytes at once.
  uint64_t sizes() const { return sizes_; }
  /// Zero if the accesses do not tell.
  uint32_t element_bytes() const;

  const Address base;
  const uint64_t bytes;

 private:
  std::atomic<uint64_t> sizes_ = 0;
};

/// Some bytes that a finding is about.
struct Subject {
  /// For what has no name.
  explicit Subject(std::string description) : element(std::move(description)) {}
  Subject(const Storage& storage, MappingPtr mapping, uint64_t offset);
  /// For an access of so many bytes to the team's shared memory.
  Subject(const Team& team, uint64_t offset, uint32_t bytes);

  /// Names the variable, and says where it was mapped.
  void explain_in(Finding& finding) const;

  MappingPtr mapping;
  /// Tells variables apart: the address of the mapping, the allocation or the shared variable.
  Address identity = 0;
  std::string variable;
  std::string element;  ///< "b[311]", or the best that can be said.
  bool is_scalar = false;
};

}  // namespace tenure::check
