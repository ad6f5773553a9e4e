#pragma once

#include <unordered_map>

#include "check/host/lost_scalars.h"
#include "check/host/range_map.h"
#include "check/host/results.h"
#include "check/instrument/interface.h"

namespace tenure::check {

/// What the devices have done to the host's memory, and the host's mistakes with it. Thread-safe.
class HostMemory final : public HostObserver {
 public:
  explicit HostMemory(Blocks& blocks) : blocks_(blocks) {}

  bool sees_accesses() const override { return sees_accesses_; }
  Whereabouts caller() override { return locate(current_call_stack()); }
  ProvenancePtr provenance_of_allocation(Address address, uint64_t bytes) override;
  std::optional<NamedData> describe(Range range, std::string_view name) override {
    return find_variable({range, name});
  }
  Range check_section(const Section& section) override;
  void pass_scalar(std::string_view variable, const SourceFrame& region) override {
    LostScalars::get().check(variable, region);
  }
  bool report_outlived_mappings(Range range) override;
  ProvenancePtr mapped(DeviceCopy copy) override;
  void unmapped(const MappedData& mapping, const Clause& clause) override;
  void copy(const MappingPtr& mapping, Range host, const Clause& clause,
            const std::shared_ptr<const Promise>& promise) override;
  void receive_unset(Range host, UnsetCopy copy) override;
  void kernel_wrote(const MappedData& mapping) override;
  void kernel_used(std::span<const Range> host, DeferredUse use) override;
  void kernel_polls(bool has_begun) override;

  // The program's own code does these. `code` tells its instructions apart.

  void begin_seeing_accesses() { sees_accesses_ = true; }
  void access(Range range, instrument::Use use, uintptr_t code);
  void move(Range to, Range from, uintptr_t code);
  /// For a watched block that has ended.
  void release(const Block& block, HostObject::Hold hold);
  /// Names this thread's latest device allocation, if it is the one at `address`. The last `bytes`
  /// of it are the program's.
  static void label_allocation(Address address, uint64_t bytes, std::string_view name);

 private:
  /// With the instructions that have been reported for it.
  template <class Cause>
  struct Blame : Cause {
    std::set<uintptr_t> reported;
  };
  using UsePtr = std::shared_ptr<Blame<DeferredUse>>;
  using UnsetPtr = std::shared_ptr<Blame<UnsetCopy>>;
  using ResultsPtr = std::shared_ptr<Results>;

  struct Facts {
    /// The latest come last.
    std::vector<ResultsPtr> results;
    std::vector<UsePtr> uses;
    /// The bytes that are unset are those that still hold kUnsetWord.
    UnsetPtr unset;

    bool is_empty() const { return results.empty() && uses.empty() && !unset; }
  };

  // The caller holds the mutex for all that follows.

  std::optional<Block> find_block(HostAddress address);
  std::shared_ptr<HostObject> object_at(HostAddress address);
  void watch(Range range);
  /// Like RangeMap::visit, with what no longer holds taken out.
  template <class Visit>
  void visit(Range range, const Visit& visit);

  void add(const ResultsPtr& results);
  void add(Range range, const UsePtr& use);
  void add(Range range, const UnsetPtr& unset);
  void send(Results& own, Range host, const Clause& clause);
  void fetch(const Results* own, Range host);

  bool has_race(Range range, instrument::Use use, uintptr_t code);
  bool reads_stale(Range range, uintptr_t code);
  void check_for_unset(Range range, uintptr_t code);
  void write(Range range);
  /// Lets accesses near there run at full speed again, if nothing is left to find.
  void relax(Range range);
  bool is_quiet(Range range);

  Blocks& blocks_;
  std::atomic<bool> sees_accesses_ = false;

  std::mutex mutex_;
  std::unordered_map<HostAddress, std::weak_ptr<HostObject>> objects_;
  RangeMap<Facts> facts_;
  std::unordered_map<const MappedData*, ResultsPtr> live_;
};

}  // namespace tenure::check
