#pragma once

#include <array>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "common/device/backend.h"

namespace tenure {

/// Moves large amounts between pageable memory and one device. A core copies memory more slowly
/// than the bus carries it, so several threads share the work. Each takes turns with two pinned
/// buffers, and fills or empties one while the device copies the other.
///
/// The threads last only for the call, and no more are started than the caller has cores. Buffers
/// are made on demand and kept. Thread-safe.
class LargeTransfers {
 public:
  static constexpr size_t kPieceBytes = size_t{1} << 20;
  /// What is worth a thread, and so the least that should come here.
  static constexpr size_t kLeastBytes = 4 * kPieceBytes;
  static constexpr size_t kMostThreads = 4;

  /// The context's streams must copy pinned memory directly.
  explicit LargeTransfers(backend::Context& context) : context_(context) {}

  /// Both wait for `stream`, and are done when they return. False means that they have done nothing
  /// else, for want of a buffer.
  Result<bool> upload(backend::Stream& stream, DeviceAddress to, Bytes from);
  Result<bool> download(backend::Stream& stream, std::span<std::byte> to, DeviceAddress from);

 private:
  struct Lane {
    std::span<std::byte> first(size_t bytes) const { return {buffer->address().pointer(), bytes}; }

    std::unique_ptr<backend::Memory> buffer;
    std::unique_ptr<backend::Stream> stream;
  };
  using Lanes = std::array<Lane, 2>;

  struct GiveBack {
    LargeTransfers* owner;
    void operator()(Lanes* lanes) const;
  };
  using Loan = std::unique_ptr<Lanes, GiveBack>;

  /// Null if all are in use, or there is no memory for more.
  Result<Loan> borrow();
  /// `start(lane, piece)` sets a piece going, and `land(lane, piece)` follows once it has arrived.
  template <class Start, class Land>
  Result<bool> transfer(backend::Stream& stream, Bytes host, Start start, Land land);

  backend::Context& context_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Lanes>> all_;
  std::vector<Lanes*> idle_;
};

}  // namespace tenure
