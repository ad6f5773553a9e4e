#pragma once

// AQL packets, and how one is handed to the packet processor.

#include <atomic>
#include <bit>
#include <cstdint>
#include <cstring>

#include "dynamic_hsa/api/hsa.h"

namespace tenure::amdgpu {

/// A packet of any type, and a slot of a queue's ring.
struct Packet {
  /// The header and the 16 bits after it, which the processor reads as one.
  uint32_t first_word;
  uint32_t body[15];

  template <class Typed>
  static Packet of(const Typed& packet) {
    return std::bit_cast<Packet>(packet);
  }

  /// The processor may take a slot as soon as its header is valid, doorbell or not. So the header
  /// goes last, and releases the body and the kernel's arguments with it.
  void publish(Packet& slot) const {
    std::memcpy(slot.body, body, sizeof body);
    std::atomic_ref(slot.first_word).store(first_word, std::memory_order_release);
  }
};

/// Whether a packet starts only when all earlier packets of its queue have completed.
enum class Order : bool { kAny, kAfterEarlierPackets };

/// `fences` is the scope of both the acquire before the packet and the release after it.
constexpr uint16_t packet_header(hsa_packet_type_t type, hsa_fence_scope_t fences, Order order) {
  return type << HSA_PACKET_HEADER_TYPE |
         static_cast<uint32_t>(order) << HSA_PACKET_HEADER_BARRIER |
         fences << HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE |
         fences << HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE;
}

/// Holds back the rest of its queue until `signal` is zero. It has no fences: the dispatch that
/// follows brings its own.
inline Packet wait_packet(hsa_signal_t signal) {
  return Packet::of(hsa_barrier_and_packet_t{
      .header = packet_header(HSA_PACKET_TYPE_BARRIER_AND, HSA_FENCE_SCOPE_NONE, Order::kAny),
      .dep_signal = {signal}});
}

/// Completes `done` once both signals are zero. A null one counts as zero.
inline Packet join_packet(hsa_signal_t first, hsa_signal_t second, hsa_signal_t done) {
  return Packet::of(hsa_barrier_and_packet_t{
      .header = packet_header(HSA_PACKET_TYPE_BARRIER_AND, HSA_FENCE_SCOPE_SYSTEM, Order::kAny),
      .dep_signal = {first, second},
      .completion_signal = done});
}

}  // namespace tenure::amdgpu
