#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "sim/core/memory.h"
#include "sim/hsa/signal.h"
#include "sim/hsa/topology.h"

namespace tenure::sim::hsa {

class Runtime;

/// A ring of AQL packets and its packet processor. Packets start in order once the doorbell has
/// named them, and overlap unless a barrier bit or a barrier packet says otherwise. Thread-safe.
class Queue : public std::enable_shared_from_this<Queue> {
 public:
  static constexpr uint32_t kLeastPackets = 64;
  static constexpr uint32_t kMostPackets = 128 << 10;
  static constexpr uint32_t kMostPerAgent = 128;

  struct ErrorCallback {
    void (*function)(hsa_status_t, hsa_queue_t*, void*);
    void* data;
  };

  /// Null if memory or threads have run out. The caller gives it a doorbell that calls ring().
  static std::shared_ptr<Queue> create(Runtime& runtime, const Agent& agent, uint32_t packets,
                                       hsa_queue_type32_t type, ErrorCallback on_error);
  Queue(Runtime& runtime, const Agent& agent, AllocationPtr memory, ErrorCallback on_error);

  /// What the program sees. Its address is the queue's handle.
  hsa_queue_t& descriptor() const;
  Allocation& memory() const { return *memory_; }
  const Agent& agent() const { return agent_; }

  void ring(uint64_t index);
  uint64_t read_index() const { return read_index_; }
  uint64_t add_write_index(uint64_t count) { return write_index_.fetch_add(count); }
  void set_profiling(bool is_on) { is_profiled_ = is_on; }

  /// Abandons the packets that have not completed, and takes no more.
  void halt();
  /// The same, and it returns when none is running.
  void inactivate();

 private:
  struct Layout;
  using Packet = hsa_kernel_dispatch_packet_t;

  /// How many packets may be in progress at once. Each has a thread, started on demand
  /// but for the first.
  static constexpr size_t kMostRunners = 4;

  Layout& layout() const;
  Packet& slot(uint64_t index) const;
  uint16_t header_at(uint64_t index) const;

  // These three need the lock.
  bool can_start_packet() const;
  bool add_runner();
  void summon_runner();

  void run_packets(size_t runner);
  // In these two, `past` is what the packet follows, and then what follows from its completion.
  void process(const Packet& packet, uint64_t index, Past& past);
  hsa_status_t wait_at_barrier(const Packet& packet, bool needs_all, Past& past);
  void report_error(hsa_status_t status);

  Runtime& runtime_;
  const Agent& agent_;
  const AllocationPtr memory_;
  const ErrorCallback on_error_;

  std::atomic<uint64_t> write_index_ = 0;
  std::atomic<uint64_t> read_index_ = 0;
  std::atomic<bool> is_profiled_ = false;
  std::atomic<bool> is_halted_ = false;
  Signal halting_;  ///< Changes with is_halted_, to wake barrier packets.

  std::mutex mutex_;
  std::condition_variable changed_;
  uint64_t rung_end_ = 0;  ///< One past the highest index that the doorbell was given.
  size_t in_progress_ = 0;
  bool is_at_barrier_ = false;
  /// What the host had seen when it rang for each packet that has not started.
  std::deque<Past> rung_after_;
  Past completed_;
  Past behind_barriers_;  ///< What every later packet follows.
  std::vector<std::thread> runners_;
  size_t most_runners_ = kMostRunners;
};

}  // namespace tenure::sim::hsa
