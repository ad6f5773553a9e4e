#pragma once

// A call to the host by the protocol of LLVM's libc, which LLVM's plugins serve from 20 on, and
// Tenure's for any compiler. common/rpc/port.h describes it. NVIDIA's GPUs need it only
// for exit.

#include "../atomic.h"
#include "../checking/checking.h"
#include "../compiler.h"

namespace tenure {

/// The host fills it in if the image uses it. `port_count` stays zero if there is no server.
struct HostPorts {
  struct Header {
    gpu::Lanes lanes;
    u32 call;
  };

  u32 port_count;
#if TENURE_HAS_DOORBELL
  void* doorbell;
#endif
  u32* server_words;
  u32* client_words;
  Header* headers;
  u64* packets;
  /// A bit for each port, set while a warp has it.
  u32 taken[TENURE_HAS_DOORBELL ? 512 : 128];
};

}  // namespace tenure

extern "C" tenure::HostPorts __llvm_rpc_client;

namespace tenure {

/// For a function that makes a HostCall, whose assembly would count as a possible nested region.
#define TENURE_CALLS_HOST [[gnu::noinline, omp::assume("omp_no_parallelism")]]

/// The lanes that are active when it is made take each step together, each with its own packet.
class HostCall {
 public:
  enum Number : u32 {
    kExit = 1,
    kMalloc = 10,
    kFree = 11,
    kAbort = 13,
    kPrint = 21,
    kPrintError = 22,
    kPrintToStream = 23,
    kPrintPacked = 24,
    kPrintErrorPacked = 25,
    kPrintToStreamPacked = 26,
  };

  static bool is_served() { return ports().port_count != 0; }

  explicit HostCall(Number number) : index_(gpu::block_id() % ports().port_count) {
    // Otherwise the optimiser may make a generic kernel SPMD, with all its threads in this call but
    // only the first allowed to write. It does not dare to where it meets assembly.
    __asm__ volatile("" ::: "memory");
    while (!in_any_lane(is_first_lane() && try_to_take_port()))
      index_ = (index_ + 1) % ports().port_count;
    constexpr u32 kLibcTag = 'c' << 24;
    if (is_first_lane())
      ports().headers[index_] = {lanes_, kLibcTag + number};
  }
  HostCall(const HostCall&) = delete;
  HostCall& operator=(const HostCall&) = delete;
  ~HostCall() {
    gpu::sync_lanes(lanes_);
    if (is_first_lane())
      give_back_port();
  }

  bool in_any_lane(bool holds) const { return gpu::lanes_where(lanes_, holds) != 0; }

  void send(u64 word) {
    receive()[0] = word;
    hand_over();
  }

  /// The first packet starts with the count. All lanes go on until the longest text is sent.
  void send(const char* bytes, u64 count) {
    receive()[0] = count;
    u32 used = sizeof count;
    do {
      for (auto* packet = reinterpret_cast<char*>(receive()); used < kPacketBytes && count != 0;
           --count)
        packet[used++] = *bytes++;
      hand_over();
      used = 0;
    } while (in_any_lane(count != 0));
  }

  /// Waits until the host has answered or has finished, and gives this lane's packet.
  u64* receive() const {
    while (in_any_lane(is_first_lane() && is_with_server()))
      gpu::pause();
    gpu::acquire(gpu::kSystem);
    gpu::sync_lanes(lanes_);
    return ports().packets + (index_ * gpu::warp_size() + gpu::lane_id()) * kPacketWords;
  }

 private:
  static constexpr u32 kPacketWords = 8;
  static constexpr u32 kPacketBytes = kPacketWords * sizeof(u64);

  static HostPorts& ports() { return __llvm_rpc_client; }

  bool is_first_lane() const { return gpu::is_first_of(lanes_); }
  u32& taken_word() const { return ports().taken[index_ / 32]; }
  u32 taken_bit() const { return 1U << index_ % 32; }

  u32 client_word() const { return atomic::load<gpu::kSystem>(ports().client_words[index_]); }
  bool is_with_server() const {
    return atomic::load<gpu::kSystem>(ports().server_words[index_]) != client_word();
  }

  bool try_to_take_port() const {
    const u32 others = atomic::load<gpu::kDevice>(taken_word()) & ~taken_bit();
    if (!atomic::replace<gpu::kDevice>(taken_word(), others, others | taken_bit()))
      return false;
    gpu::acquire(gpu::kDevice);
    const bool is_free = !is_with_server();
    if (!is_free)
      give_back_port();
    return is_free;
  }

  void give_back_port() const {
    gpu::release(gpu::kDevice);
    atomic::add<gpu::kDevice>(taken_word(), -taken_bit());
  }

  void hand_over() const {
    gpu::sync_lanes(lanes_);
    gpu::release(gpu::kSystem);
    // Both sides negate their words, which LLVM's plugin does not clear at the start.
    if (is_first_lane())
      atomic::store<gpu::kSystem>(ports().client_words[index_], client_word() == 0 ? 1U : 0U);
  }

  [[no_unique_address]] const checking::Unseen unseen_{};
  const gpu::Lanes lanes_ = gpu::active_lanes();
  u32 index_;
};

/// `how` is kExit or kAbort. The host waits for the kernel's other threads.
[[noreturn]] void end_process(HostCall::Number how, int status);

}  // namespace tenure
