#include "common/rpc/port.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "common/base/backoff.h"
#include "common/ownership/system.h"

namespace tenure::rpc {
namespace {

constexpr size_t kControlBytesPerPort = 2 * sizeof(uint32_t) + sizeof(Header);
constexpr size_t kDoorbellBytes = 64;

}  // namespace

size_t Ports::bytes_for(uint32_t count, uint32_t lanes) {
  return kDoorbellBytes + count * (kControlBytesPerPort + lanes * sizeof(Packet));
}

Ports Ports::lay_out(std::byte* memory, uint32_t count) {
  std::memset(memory, 0, kDoorbellBytes + count * kControlBytesPerPort);
  auto* words = reinterpret_cast<uint32_t*>(memory + kDoorbellBytes);
  auto* headers = reinterpret_cast<Header*>(words + 2 * count);
  return {count, memory, words, words + count, headers, reinterpret_cast<Packet*>(headers + count)};
}

// The count, the addresses of the parts, and a lock bit for each port that there could be.
Result<std::vector<uint64_t>> client_record(const Ports& ports, size_t bytes) {
  constexpr size_t kFewestLockBytes = kMostPorts / 8;
  const auto word = [](const void* pointer) { return std::bit_cast<uint64_t>(pointer); };
  std::vector<uint64_t> record{ports.count, word(ports.server_words), word(ports.client_words),
                               word(ports.headers), word(ports.packets)};
  if (bytes % kFewestLockBytes != record.size() * sizeof(uint64_t))
    record.insert(record.begin() + 1, word(ports.doorbell));
  const size_t lock_bytes = bytes - record.size() * sizeof(uint64_t);
  if (lock_bytes != kFewestLockBytes && lock_bytes != 4 * kFewestLockBytes)
    return fail("its RPC client has {} bytes, which is not the size of any from LLVM 19 to 23",
                bytes);
  record.resize(bytes / sizeof(uint64_t));
  return record;
}

Port::Port(const Ports& ports, uint32_t index, uint32_t lanes, const std::atomic<bool>& is_stopping)
    : ports_(ports),
      index_(index),
      header_(ports.headers[index]),
      packets_(ports.packets + size_t{index} * lanes, lanes),
      is_stopping_(is_stopping) {}

Port::~Port() { hand_over(); }

bool Port::take_over() {
  for (Backoff backoff; holder_ == Holder::kClient;) {
    // Read first: whatever the client sent before we were stopped is then seen.
    const bool is_last_look = is_stopping_;
    if (ports_.is_with_server(index_))
      holder_ = Holder::kServer;
    else if (is_last_look)
      holder_ = Holder::kAbandoned;
    else
      backoff.pause();
  }
  return holder_ == Holder::kServer;
}

void Port::hand_over() {
  if (holder_ != Holder::kServer)
    return;
  uint32_t& word = ports_.server_words[index_];
  std::atomic_ref(word).store(word ^ 1, std::memory_order_release);
  holder_ = Holder::kClient;
}

// The first packet starts with the length. All lanes then send until the longest string is done.
std::vector<std::string> Port::receive_strings() {
  std::vector<std::string> strings(packets_.size());
  std::vector<uint64_t> missing(packets_.size());
  const auto append = [&](uint32_t lane, Bytes piece) {
    piece = piece.first(std::min<uint64_t>(piece.size(), missing[lane]));
    strings[lane] += as_text(piece);
    missing[lane] -= piece.size();
  };

  receive([&](const Packet& packet, uint32_t lane) {
    missing[lane] = packet[0];
    append(lane, bytes_of(packet).subspan(sizeof packet[0]));
  });
  while (holder_ != Holder::kAbandoned && std::ranges::max(missing) != 0)
    receive([&](const Packet& packet, uint32_t lane) { append(lane, bytes_of(packet)); });
  return strings;
}

}  // namespace tenure::rpc
