#include "common/device/large_transfers.h"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <future>
#include <optional>
#include <system_error>

namespace tenure {
namespace {

struct Piece {
  size_t offset;
  size_t bytes;
};

/// New threads inherit the caller's binding.
size_t own_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : SIZE_MAX;
}

}  // namespace

template <class Start, class Land>
Result<bool> LargeTransfers::transfer(backend::Stream& stream, Bytes host, Start start, Land land) {
  // A section that is too long then faults on the thread that knows its variable.
  [[maybe_unused]] const volatile std::byte last = host.back();
  TENURE_TRY(stream.synchronize());
  const Loan own = TENURE_TRY(borrow());
  if (!own)
    return false;

  // The threads take the pieces in order.
  std::atomic<size_t> next = 0;
  const auto work = [&](Lanes& lanes) {
    std::array<std::optional<Piece>, 2> under_way;
    Status status;
    const auto advance = [&](Lane& lane, std::optional<Piece>& piece) -> Status {
      if (const std::optional<Piece> arriving = std::exchange(piece, std::nullopt)) {
        TENURE_TRY(lane.stream->synchronize());
        land(lane, *arriving);
      }
      if (const size_t offset = next.fetch_add(kPieceBytes); offset < host.size()) {
        const Piece taken{offset, std::min(host.size() - offset, kPieceBytes)};
        TENURE_TRY(start(lane, taken));
        piece = taken;
      }
      return {};
    };
    do {
      for (size_t i = 0; i < lanes.size(); ++i) {
        if (Status advanced = advance(lanes[i], under_way[i]); status && !advanced) {
          status = std::move(advanced);
          next = host.size();
        }
      }
    } while (under_way[0] || under_way[1]);
    return status;
  };

  std::vector<std::future<Status>> helpers;
  const size_t threads = std::min({host.size() / kLeastBytes, own_cores(), kMostThreads});
  try {
    while (helpers.size() + 1 < threads) {
      Loan loan = borrow().value_or(nullptr);
      if (!loan)
        break;
      helpers.push_back(
          std::async(std::launch::async, [&work, loan = std::move(loan)] { return work(*loan); }));
    }
  } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): fewer threads do it all.
  }

  Status status = work(*own);
  for (std::future<Status>& helper : helpers)
    if (Status helped = helper.get(); status)
      status = std::move(helped);
  TENURE_TRY(std::move(status));
  return true;
}

Result<bool> LargeTransfers::upload(backend::Stream& stream, DeviceAddress to, Bytes from) {
  const auto start = [&](Lane& lane, Piece piece) {
    const std::span buffer = lane.first(piece.bytes);
    std::memcpy(buffer.data(), &from[piece.offset], piece.bytes);
    return lane.stream->upload(to + piece.offset, buffer);
  };
  return transfer(stream, from, start, [](Lane&, Piece) {});
}

Result<bool> LargeTransfers::download(backend::Stream& stream, std::span<std::byte> to,
                                      DeviceAddress from) {
  const auto start = [&](Lane& lane, Piece piece) {
    return lane.stream->download(lane.first(piece.bytes), from + piece.offset);
  };
  const auto land = [&](Lane& lane, Piece piece) {
    std::memcpy(&to[piece.offset], lane.first(piece.bytes).data(), piece.bytes);
  };
  return transfer(stream, to, start, land);
}

Result<LargeTransfers::Loan> LargeTransfers::borrow() {
  const std::lock_guard lock(mutex_);
  if (idle_.empty() && all_.size() < kMostThreads) {
    auto lanes = std::make_unique<Lanes>();
    for (Lane& lane : *lanes) {
      auto buffer = context_.allocate(kPieceBytes, MemoryKind::kPinned);
      if (!buffer && buffer.error().kind == Error::Kind::kOutOfMemory)
        return nullptr;
      lane.buffer = TENURE_TRY(std::move(buffer));
      lane.stream = TENURE_TRY(context_.create_stream());
    }
    idle_.reserve(kMostThreads);
    idle_.push_back(all_.emplace_back(std::move(lanes)).get());
  }
  if (idle_.empty())
    return nullptr;
  Loan loan(idle_.back(), {this});
  idle_.pop_back();
  return loan;
}

void LargeTransfers::GiveBack::operator()(Lanes* lanes) const {
  const std::lock_guard lock(owner->mutex_);
  owner->idle_.push_back(lanes);
}

}  // namespace tenure
