#include "sim/hsa/queue.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <system_error>

#include "sim/driver_support/threads.h"
#include "sim/hsa/dispatch.h"
#include "sim/hsa/runtime.h"

namespace tenure::sim::hsa {
namespace {

unsigned type_of(uint16_t header) { return header & 0xff; }

bool is_barrier(uint16_t header) {
  return type_of(header) == HSA_PACKET_TYPE_BARRIER_AND ||
         type_of(header) == HSA_PACKET_TYPE_BARRIER_OR;
}

bool waits_for_earlier(uint16_t header) { return (header >> HSA_PACKET_HEADER_BARRIER & 1) != 0; }

bool has_valid_fields(uint16_t header) {
  const auto scope = [&](unsigned first) { return header >> first & 3U; };
  return scope(HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE) <= HSA_FENCE_SCOPE_SYSTEM &&
         scope(HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE) <= HSA_FENCE_SCOPE_SYSTEM &&
         header >> 13 == 0;
}

}  // namespace

/// The start of a queue's memory, which kernels can read; the ring follows.
struct Queue::Layout {
  // As in the vendor's amd_queue_t.
  hsa_queue_t descriptor;
  uint32_t unused[6];
  uint32_t shared_aperture;
  uint32_t private_aperture;

  /// A packet's slot is given back as soon as it starts, so each runner keeps a copy.
  alignas(256) Packet running[kMostRunners];
};

std::shared_ptr<Queue> Queue::create(Runtime& runtime, const Agent& agent, uint32_t packets,
                                     hsa_queue_type32_t type, ErrorCallback on_error) {
  static_assert(offsetof(Layout, shared_aperture) == 0x40);
  static constinit std::atomic<uint64_t> next_id = 0;

  AllocationPtr memory =
      runtime.driver.memory().allocate({.kind = MemoryKind::kPinned,
                                        .bytes = sizeof(Layout) + packets * sizeof(Packet),
                                        .also_accessible = only_device(agent.device),
                                        .writable = false});
  if (!memory)
    return nullptr;
  auto* const ring = reinterpret_cast<Packet*>(memory->data + sizeof(Layout));
  std::uninitialized_fill_n(ring, packets, Packet{.header = HSA_PACKET_TYPE_INVALID});
  new (memory->data) Layout{.descriptor = {.type = type,
                                           .features = HSA_QUEUE_FEATURE_KERNEL_DISPATCH,
                                           .base_address = ring,
                                           .size = packets,
                                           .id = next_id++},
                            .shared_aperture = gfx9::kSharedAperture,
                            .private_aperture = gfx9::kPrivateAperture};
  auto queue = std::make_shared<Queue>(runtime, agent, memory, on_error);
  if (const std::lock_guard lock(queue->mutex_); queue->add_runner())
    return queue;
  runtime.driver.memory().free(*memory);
  return nullptr;
}

Queue::Queue(Runtime& runtime, const Agent& agent, AllocationPtr memory, ErrorCallback on_error)
    : runtime_(runtime), agent_(agent), memory_(std::move(memory)), on_error_(on_error) {}

Queue::Layout& Queue::layout() const { return *reinterpret_cast<Layout*>(memory_->data); }

hsa_queue_t& Queue::descriptor() const { return layout().descriptor; }

Queue::Packet& Queue::slot(uint64_t index) const {
  return static_cast<Packet*>(descriptor().base_address)[index % descriptor().size];
}

uint16_t Queue::header_at(uint64_t index) const {
  return __atomic_load_n(&slot(index).header, __ATOMIC_ACQUIRE);
}

void Queue::ring(uint64_t index) {
  const std::lock_guard lock(mutex_);
  if (is_halted_)
    return;
  if (index >= write_index_)
    return runtime_.violation("doorbell: packet {} has not been reserved", index);
  if (index >= read_index_ + descriptor().size)
    runtime_.violation("doorbell: packet {} was written to a full ring", index);
  else if (index >= read_index_ && type_of(header_at(index)) == HSA_PACKET_TYPE_INVALID)
    runtime_.violation("doorbell: the header of packet {} has not been written", index);
  rung_end_ = std::max(rung_end_, index + 1);
  rung_after_.resize(std::min<uint64_t>(rung_end_ - read_index_, descriptor().size),
                     host_past(runtime_.driver));
  summon_runner();
}

bool Queue::can_start_packet() const {
  if (is_halted_ || is_at_barrier_ || read_index_ >= rung_end_)
    return false;
  const uint16_t header = header_at(read_index_);
  return type_of(header) != HSA_PACKET_TYPE_INVALID &&
         (!waits_for_earlier(header) || in_progress_ == 0);
}

bool Queue::add_runner() {
  try {
    runners_.push_back(start_thread(
        "a queue", std::bind_front(&Queue::run_packets, shared_from_this(), runners_.size())));
    return true;
  } catch (const std::system_error&) {
    most_runners_ = runners_.size();
    return false;
  }
}

void Queue::summon_runner() {
  if (!can_start_packet())
    return;
  if (in_progress_ < runners_.size())
    changed_.notify_one();
  else if (runners_.size() < most_runners_)
    add_runner();
}

void Queue::run_packets(size_t runner) {
  Packet& packet = layout().running[runner];
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [this] { return is_halted_ || can_start_packet(); });
    if (is_halted_)
      return;
    const uint64_t index = read_index_;
    packet = slot(index);
    __atomic_store_n(&slot(index).header, HSA_PACKET_TYPE_INVALID, __ATOMIC_RELAXED);
    ++read_index_;
    ++in_progress_;
    is_at_barrier_ = is_barrier(packet.header);
    if (waits_for_earlier(packet.header))
      behind_barriers_.join(completed_);
    Past past = behind_barriers_;
    if (!rung_after_.empty()) {  // It is, after a doorbell for a full ring.
      past.submit(rung_after_.front());
      rung_after_.pop_front();
    }
    summon_runner();

    lock.unlock();
    process(packet, index, past);
    lock.lock();

    --in_progress_;
    completed_.join(past);
    if (is_barrier(packet.header)) {
      is_at_barrier_ = false;
      behind_barriers_.join(past);
    }
  }
}

void Queue::process(const Packet& packet, uint64_t index, Past& past) {
  constexpr std::string_view kUser = "a packet";
  SignalPtr completion;
  if (packet.completion_signal.handle != 0) {
    completion = runtime_.signals.find(packet.completion_signal.handle, kUser);
    if (!completion)
      return report_error(HSA_STATUS_ERROR_INVALID_SIGNAL);
  }
  const unsigned type = type_of(packet.header);
  if (!has_valid_fields(packet.header) ||
      (type != HSA_PACKET_TYPE_KERNEL_DISPATCH && !is_barrier(packet.header))) {
    runtime_.violation("packet {} has the malformed header {:#06x}", index, packet.header);
    return report_error(HSA_STATUS_ERROR_INVALID_PACKET_FORMAT);
  }

  runtime_.driver.delay_completion();
  const uint64_t start = timestamp();
  const DispatchOutcome outcome =
      is_barrier(packet.header)
          ? DispatchOutcome{wait_at_barrier(packet, type == HSA_PACKET_TYPE_BARRIER_AND, past)}
          : dispatch(runtime_, {agent_, packet, index, memory_->base, is_halted_, past});
  if (outcome.status == HSA_STATUS_ERROR_MEMORY_FAULT) {
    runtime_.raise_memory_fault(agent_, outcome.fault_address);
  } else if (outcome.status != HSA_STATUS_SUCCESS) {
    report_error(outcome.status);
  } else if (completion && !is_halted_) {
    runtime_.complete(*completion, past, is_profiled_ ? std::optional(start) : std::nullopt, kUser);
  }
}

hsa_status_t Queue::wait_at_barrier(const Packet& packet, bool needs_all, Past& past) {
  std::vector<SignalPtr> pending;
  std::vector<Signal*> awaited = {&halting_};
  for (const hsa_signal_t handle : std::bit_cast<hsa_barrier_and_packet_t>(packet).dep_signal) {
    if (handle.handle == 0)
      continue;
    pending.push_back(runtime_.signals.find(handle.handle, "a barrier packet"));
    if (!pending.back())
      return HSA_STATUS_ERROR_INVALID_SIGNAL;
    awaited.push_back(pending.back().get());
  }
  const std::vector<SignalPtr> kept_alive = pending;
  Signal::wait(awaited, [&] {
    std::erase_if(pending, [&](const SignalPtr& signal) {
      if (signal->load() != 0)
        return false;
      past.join(signal->past());
      return true;
    });
    return is_halted_ || (needs_all ? pending.empty() : pending.size() < kept_alive.size());
  });
  return HSA_STATUS_SUCCESS;
}

void Queue::halt() {
  const std::lock_guard lock(mutex_);
  is_halted_ = true;
  halting_.store(1);
  changed_.notify_all();
}

void Queue::report_error(hsa_status_t status) {
  halt();
  if (on_error_.function == nullptr)
    abort_unhandled("a queue error");
  on_error_.function(status, &descriptor(), on_error_.data);
}

void Queue::inactivate() {
  halt();
  std::unique_lock lock(mutex_);
  std::vector<std::thread> runners = std::exchange(runners_, {});
  lock.unlock();
  std::ranges::for_each(runners, join_unless_current);
}

}  // namespace tenure::sim::hsa
