#pragma once

#include <atomic>
#include <deque>
#include <mutex>
#include <optional>

#include "plugins/amdgpu/runtime.h"

namespace tenure::amdgpu {

struct Copy {
  /// The runtime picks an engine by the two agents.
  struct End {
    void* address;
    hsa_agent_t agent;
  };

  End to;
  End from;
  size_t bytes;
};

/// Gives one stream's copies to the GPU's copy engines. An engine runs in order and all streams
/// share it, so a copy that waited there for a kernel would hold up every other. Such a copy is
/// held here instead, with those behind it, until that kernel has finished.
///
/// Mostly a thread is waiting for the stream by then, and calls feed(). The runtime's thread is
/// slower to wake, and is asked only when something else may depend on the copy. Thread-safe.
class CopyFeeder {
 public:
  explicit CopyFeeder(Runtime& runtime) : runtime_(runtime) {}
  CopyFeeder(const CopyFeeder&) = delete;
  CopyFeeder& operator=(const CopyFeeder&) = delete;
  /// The stream must have finished.
  ~CopyFeeder();

  /// `position` counts the stream's operations, and `previous` may be empty. If the copy is held
  /// and the runtime refuses it later, `refusal` is set, and then `done` is completed in its turn.
  Status submit(const Copy& copy, uint64_t position, const Signal& previous, const Signal& done,
                std::optional<Error>& refusal);

  /// Passes on the copies that are ready. If one before the position `end` is still held, the
  /// result is the packet that it waits for.
  Signal feed(uint64_t end = 0) { return is_holding() ? feed_held(end) : Signal(); }

  /// Makes sure that what is held now goes on even if nobody calls feed().
  Status feed_unattended() { return is_holding() ? watch_last_packet() : Status(); }

 private:
  struct Held {
    Copy copy;
    uint64_t position;
    Signal previous;
    Signal done;
    std::optional<Error>& refusal;
    bool follows_packet;
    bool is_watched = false;
  };
  struct Watch;

  bool is_holding() const { return is_holding_.load(std::memory_order_acquire); }
  Status send(const Copy& copy, const Signal& previous, const Signal& done) const;
  Signal feed_held(uint64_t end);
  Status watch_last_packet();
  static bool on_packet_done(hsa_signal_value_t value, void* watch);

  Runtime& runtime_;
  std::atomic<bool> is_holding_ = false;
  /// Handlers that the runtime has yet to call.
  std::atomic<uint32_t> watches_ = 0;
  std::mutex mutex_;
  std::deque<Held> held_;
};

}  // namespace tenure::amdgpu
