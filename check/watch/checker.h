#pragma once

#include <deque>
#include <mutex>

#include "check/data/endings.h"
#include "check/data/faults.h"
#include "check/events/address_space.h"
#include "check/excuses/hidden_order.h"
#include "check/watch/watched.h"
#include "check/words/race.h"

namespace tenure::check {

/// One driver's checks, and the state that outlasts a launch. Thread-safe.
class Checker final : public Observer {
 public:
  explicit Checker(std::unique_ptr<AddressSpace> memory) : memory_(std::move(memory)) {}

  Past host_past() override;
  void host_saw(const Past& past) override;
  std::unique_ptr<KernelObserver> begin_kernel(const KernelLaunch& kernel,
                                               const Past& after) override;
  Past transfer(const Transfer& transfer, const Past& after) override;
  void mistake(const Mistake& mistake, std::string_view call) override;
  void data_event(const tenure_data_event& event) override;

  void report_leaks() const;

  // For launches.

  /// It lasts as long as the allocation does.
  Watched& watch(const Allocation& allocation);
  /// The stretch of the host's own memory around `address`, which kernels reach when memory is
  /// unified. It lasts for ever.
  Watched& watch_host(Address address);
  /// After a kernel was stopped, nothing can be said of what it would have written.
  void assume_all_set();
  WriterFinder writers_in(Watched& memory) const;

  const AddressSpace& memory() const { return *memory_; }
  const Mappings& mappings() const { return mappings_; }
  History& history() { return history_; }
  AtomicTraffic& traffic() { return traffic_; }
  /// Held around each atomic access to global memory.
  std::mutex& atomics_mutex() { return atomics_mutex_; }

 private:
  /// A range of the device's memory.
  struct Stretch {
    Allocation allocation;
    Watched& memory;
    uint64_t offset;
    uint64_t bytes;
    MappingPtr mapping;
  };

  std::optional<Stretch> find_stretch(Address address, uint64_t bytes);
  void check_copy_for_races(const Stretch& stretch, Work work, Use use,
                            std::optional<Clause> clause);
  void announce_copy(const tenure_data_event& event);
  void announce_release(const tenure_data_event& event);
  void begin_mapping(const tenure_data_event& event, MappedData::Origin origin);
  void end_mapping(const tenure_data_event& event);

  const std::unique_ptr<AddressSpace> memory_;
  Mappings mappings_;
  History history_;
  AtomicTraffic traffic_;
  std::mutex atomics_mutex_;

  std::mutex mutex_;
  WorkSet seen_by_host_;
  std::vector<StrayPointer> strays_;  ///< Since the last launch.
  std::map<std::pair<const void*, std::string>, std::shared_ptr<Sites>> kernels_;
  std::map<Address, Watched> host_memory_;
};

}  // namespace tenure::check
