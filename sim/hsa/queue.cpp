#include "sim/hsa/queue.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "sim/hsa/dispatch.h"
#include "sim/hsa/runtime.h"

namespace tenure::sim::hsa {
namespace {

unsigned type_of(uint16_t header) { return header & 0xff; }

bool is_barrier(uint16_t header) {
  return type_of(header) == HSA_PACKET_TYPE_BARRIER_AND ||
         type_of(header) == HSA_PACKET_TYPE_BARRIER_OR;
}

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
  hsa_queue_t face;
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
  new (memory->data) Layout{.face = {.type = type,
                                     .features = HSA_QUEUE_FEATURE_KERNEL_DISPATCH,
                                     .base_address = ring,
                                     .size = packets,
                                     .id = next_id++},
                            .shared_aperture = gfx9::kSharedAperture,
                            .private_aperture = gfx9::kPrivateAperture};
  return std::make_shared<Queue>(runtime, agent, std::move(memory), on_error);
}

Queue::Queue(Runtime& runtime, const Agent& agent, AllocationPtr memory, ErrorCallback on_error)
    : runtime_(runtime), agent_(agent), memory_(std::move(memory)), on_error_(on_error) {}

Queue::Layout& Queue::layout() const { return *reinterpret_cast<Layout*>(memory_->data); }

hsa_queue_t& Queue::face() const { return layout().face; }

Queue::Packet& Queue::slot(uint64_t index) const {
  return static_cast<Packet*>(face().base_address)[index % face().size];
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
  if (index >= read_index_ + face().size)
    runtime_.violation("doorbell: packet {} was written to a full ring", index);
  else if (index >= read_index_ && type_of(header_at(index)) == HSA_PACKET_TYPE_INVALID)
    runtime_.violation("doorbell: the header of packet {} has not been written", index);
  rung_end_ = std::max(rung_end_, index + 1);
  summon_runner();
}

bool Queue::can_start_packet() const {
  if (is_halted_ || is_at_barrier_ || read_index_ >= rung_end_)
    return false;
  const uint16_t header = header_at(read_index_);
  const bool waits_for_earlier = (header >> HSA_PACKET_HEADER_BARRIER & 1) != 0;
  return type_of(header) != HSA_PACKET_TYPE_INVALID && (!waits_for_earlier || in_progress_ == 0);
}

void Queue::summon_runner() {
  if (!can_start_packet())
    return;
  if (in_progress_ < runners_.size())
    changed_.notify_one();
  else if (runners_.size() < kMostRunners)
    runners_.emplace_back(&Queue::run_packets, shared_from_this(), runners_.size());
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
    summon_runner();

    lock.unlock();
    process(packet, index);
    lock.lock();

    --in_progress_;
    if (is_barrier(packet.header))
      is_at_barrier_ = false;
  }
}

void Queue::process(const Packet& packet, uint64_t index) {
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
          ? DispatchOutcome{wait_at_barrier(packet, type == HSA_PACKET_TYPE_BARRIER_AND)}
          : dispatch(runtime_, {agent_, packet, index, memory_->base, is_halted_});
  if (outcome.status == HSA_STATUS_ERROR_MEMORY_FAULT) {
    halt();
    runtime_.raise_memory_fault(agent_, outcome.fault_address);
  } else if (outcome.status != HSA_STATUS_SUCCESS) {
    report_error(outcome.status);
  } else if (completion && !is_halted_) {
    runtime_.complete(*completion, is_profiled_ ? std::optional(start) : std::nullopt, kUser);
  }
}

hsa_status_t Queue::wait_at_barrier(const Packet& packet, bool needs_all) {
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
    std::erase_if(pending, [](const SignalPtr& signal) { return signal->load() == 0; });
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
  on_error_.function(status, &face(), on_error_.data);
}

void Queue::inactivate() {
  halt();
  std::unique_lock lock(mutex_);
  std::vector<std::thread> runners = std::exchange(runners_, {});
  lock.unlock();
  std::ranges::for_each(runners, join_unless_current);
}

}  // namespace tenure::sim::hsa
