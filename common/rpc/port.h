#pragma once

// The transport of LLVM libc's remote procedure calls, as in LLVM 19 to 23, from the server's side.
//
// A port is a header and one packet for each lane of a warp, in host memory that the device can
// reach. Each side writes one word of its own for each port. The client has the port while the two
// are equal, and either side hands it over by flipping its word.

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "common/base/error.h"

namespace tenure::rpc {

inline constexpr uint32_t kMostPorts = 4096;

using Packet = std::array<uint64_t, 8>;

struct Header {
  uint64_t active_lanes;
  /// 19 writes 16 bits. 22 adds a tag in the upper half, which names the library that calls.
  uint16_t opcode;
  uint16_t tag;
};
static_assert(sizeof(Header) == 16);

/// Where the ports lie.
struct Ports {
  /// `memory` is zeroed here, as far as it must be.
  static Ports lay_out(std::byte* memory, uint32_t count);
  static size_t bytes_for(uint32_t count, uint32_t lanes);

  bool is_with_server(uint32_t index) const {
    return std::atomic_ref(client_words[index]).load(std::memory_order_acquire) !=
           server_words[index];
  }

  uint32_t count;
  /// From 23 a client may ring it to wake the server. Ours is all zero, which asks for silence.
  std::byte* doorbell;
  uint32_t* server_words;
  uint32_t* client_words;
  Header* headers;
  Packet* packets;
};

/// The value of the image's client, whose form its size tells: the protocol has no version number.
Result<std::vector<uint64_t>> client_record(const Ports& ports, size_t bytes);

/// One call from one warp. Each send of the client's is a receive here, and the other way round.
/// Once `is_stopping` is set, a step that would have to wait is skipped, as are all after it.
class Port {
 public:
  /// The port must be with the server.
  Port(const Ports& ports, uint32_t index, uint32_t lanes, const std::atomic<bool>& is_stopping);
  Port(const Port&) = delete;
  Port& operator=(const Port&) = delete;
  /// Gives the port back to the client.
  ~Port();

  const Header& header() const { return header_; }
  uint32_t lanes() const { return packets_.size(); }

  /// Both call `visit(packet, lane)` for each active lane.
  template <class Visit>
  void receive(Visit&& visit) {
    if (std::exchange(has_just_received_, true))
      hand_over();
    for_each_lane(visit);
  }
  template <class Visit>
  void send(Visit&& visit) {
    has_just_received_ = false;
    for_each_lane(visit);
    hand_over();
  }

  /// A string from each lane, indexed by lane.
  std::vector<std::string> receive_strings();

 private:
  template <class Visit>
  void for_each_lane(Visit& visit) {
    if (!take_over())
      return;
    for (uint32_t lane = 0; lane < packets_.size(); ++lane)
      if ((header_.active_lanes >> lane & 1) != 0)
        visit(packets_[lane], lane);
  }

  bool take_over();
  void hand_over();

  const Ports& ports_;
  const uint32_t index_;
  const Header header_;
  const std::span<Packet> packets_;
  const std::atomic<bool>& is_stopping_;
  enum class Holder { kServer, kClient, kAbandoned } holder_ = Holder::kServer;
  bool has_just_received_ = false;
};

}  // namespace tenure::rpc
