#include "plugins/amdgpu/stream.h"

#include <algorithm>
#include <cstring>

#include "plugins/amdgpu/context.h"
#include "plugins/amdgpu/event.h"
#include "plugins/amdgpu/kernel.h"

namespace tenure::amdgpu {
namespace {

/// The size of the block of a staged transfer that starts at `offset`.
size_t block_at(size_t offset, size_t bytes) {
  return std::min(bytes - offset, StagingRing::kBlockBytes);
}

void repeat(std::span<std::byte> to, Bytes pattern) {
  for (size_t offset = 0; offset < to.size(); offset += pattern.size())
    std::memcpy(&to[offset], pattern.data(), pattern.size());
}

}  // namespace

// Pageable memory is always staged: pinning it for a moment would race with every other user of the
// same pages.
template <class Produce>
Status Stream::upload_staged(DeviceRange to, Produce produce) {
  for (size_t offset = 0; offset < to.size; offset += StagingRing::kBlockBytes) {
    OperationChain::Draft draft = TENURE_TRY(chain_.begin(block_at(offset, to.size)));
    const std::span block = draft->staging;
    produce(block, offset);
    TENURE_TRY(submit_copy(std::move(draft), on_device(to.start + offset), on_host(block.data()),
                           block.size()));
  }
  return {};
}

Status Stream::upload(DeviceAddress to, Bytes from) {
  if (from.empty())
    return {};
  // Staging reads now what, in the stream's order, should be read later.
  if (chain_.will_write(from))
    TENURE_TRY(synchronize());

  if (auto pinned = TENURE_TRY(runtime_.pinned_memory.find(from, agent_.handle))) {
    OperationChain::Draft draft = TENURE_TRY(chain_.begin(0));
    const End source = on_host(pinned->address.pointer());
    draft->pinned = std::move(*pinned);
    TENURE_TRY(submit_copy(std::move(draft), on_device(to), source, from.size()));
  } else if (from.size() < LargeTransfers::kLeastBytes ||
             !TENURE_TRY(large_transfers_.upload(*this, to, from))) {
    TENURE_TRY(upload_staged({to, from.size()}, [&](std::span<std::byte> block, size_t offset) {
      std::memcpy(block.data(), &from[offset], block.size());
    }));
  }
  return end_transfer(from.size());
}

Status Stream::download(std::span<std::byte> to, DeviceAddress from) {
  if (to.empty())
    return {};
  if (auto pinned = TENURE_TRY(runtime_.pinned_memory.find(to, agent_.handle))) {
    // An earlier, staged download would land on top of this one.
    if (chain_.has_staged_download() && chain_.will_write(to))
      TENURE_TRY(synchronize());
    OperationChain::Draft draft = TENURE_TRY(chain_.begin(0));
    const End destination = on_host(pinned->address.pointer());
    draft->pinned = std::move(*pinned);
    draft->download = to;
    TENURE_TRY(submit_copy(std::move(draft), destination, on_device(from), to.size()));
  } else if (to.size() < LargeTransfers::kLeastBytes ||
             !TENURE_TRY(large_transfers_.download(*this, to, from))) {
    for (size_t offset = 0; offset < to.size(); offset += StagingRing::kBlockBytes) {
      OperationChain::Draft draft = TENURE_TRY(chain_.begin(block_at(offset, to.size())));
      const std::span block = draft->staging;
      draft->download = to.subspan(offset, block.size());
      TENURE_TRY(submit_copy(std::move(draft), on_host(block.data()), on_device(from + offset),
                             block.size()));
    }
  }
  return end_transfer(to.size());
}

Status Stream::end_transfer(size_t bytes) {
  return bytes > runtime_.options.most_async_copy_bytes ? synchronize() : Status();
}

Status Stream::copy(backend::Context& destination, DeviceAddress to, DeviceAddress from,
                    size_t bytes) {
  // The runtime accepts an empty copy, but never completes its signal.
  if (bytes == 0)
    return {};
  const Agent& peer = static_cast<Context&>(destination).agent();
  const End target{to.pointer(), peer.handle};
  if (&peer != &agent_ && !TENURE_TRY(share_with_peer(target, on_device(from)))) {
    TENURE_TRY(synchronize());
    return TENURE_HSA(runtime_.hsa, hsa_memory_copy, to.pointer(), from.pointer(), bytes);
  }
  OperationChain::Draft draft = TENURE_TRY(chain_.begin(0));
  return submit_copy(std::move(draft), target, on_device(from), bytes);
}

// HSA wants both GPUs to reach both buffers. Sharing only what is copied keeps other memory out of
// the peers' page tables.
Result<bool> Stream::share_with_peer(End to, End from) {
  const std::lock_guard lock(runtime_.sharing_mutex);
  if (!TENURE_TRY(share_allocation(runtime_.hsa, runtime_.shareable, DeviceAddress(to.address),
                                   from.agent)))
    return false;
  return share_allocation(runtime_.hsa, runtime_.shareable, DeviceAddress(from.address), to.agent);
}

Status Stream::fill(DeviceRange range, Bytes pattern) {
  // The runtime's own fill moves nothing over the bus. But it blocks, and takes only whole words of
  // memory that it knows.
  uint32_t word = 0;
  const bool fits_staging = range.size <= StagingRing::kMostBlocks * StagingRing::kBlockBytes;
  if (range.size < sizeof word || (fits_staging && !TENURE_TRY(is_done())) ||
      TENURE_TRY(PointerInfo::of(runtime_.hsa, range.start.pointer())).type !=
          HSA_EXT_POINTER_TYPE_HSA)
    return fill_staged(range, pattern);

  repeat(std::as_writable_bytes(std::span(&word, 1)), pattern);
  const size_t head = -range.start.value() % sizeof word;
  const size_t words = (range.size - head) / sizeof word;
  const size_t tail = (range.size - head) % sizeof word;
  TENURE_TRY(fill_staged({range.start, head}, pattern));
  TENURE_TRY(fill_staged({range.start + (range.size - tail), tail}, pattern));
  TENURE_TRY(synchronize());
  return TENURE_HSA(runtime_.hsa, hsa_amd_memory_fill, (range.start + head).pointer(), word, words);
}

Status Stream::fill_staged(DeviceRange range, Bytes pattern) {
  return upload_staged(range, [&](std::span<std::byte> block, size_t) { repeat(block, pattern); });
}

Status Stream::launch(const backend::Launch& launch) {
  const LaunchShape& shape = launch.shape;
  const auto& kernel = static_cast<const Kernel&>(launch.kernel);
  TENURE_TRY(Kernel::check_grid(shape));
  OperationChain::Draft draft = TENURE_TRY(chain_.begin(kernel.argument_bytes()));
  Queue& queue = *TENURE_TRY(chain_.queue());
  kernel.write_arguments(draft->staging, launch.arguments, shape, queue.handle());

  // After a packet of the same queue the barrier bit is enough. After a copy it takes a packet.
  const Signal& previous = draft->previous;
  const bool follows_packet = previous && previous.queue() == queue.handle();
  const bool follows_copy = previous && !follows_packet;
  const Order order = follows_packet ? Order::kAfterEarlierPackets : Order::kAny;
  const Packet packets[] = {
      wait_packet(previous.handle()),
      kernel.dispatch(shape, draft->staging.data(), order, draft->done.handle())};
  return submit_packets(std::move(draft), queue, std::span(packets).last(follows_copy ? 2 : 1));
}

Status Stream::record(backend::Event& event) {
  // An event is only a signal, which cannot tell whether the host has emptied the staging.
  if (chain_.has_staged_download())
    TENURE_TRY(synchronize());
  TENURE_TRY(chain_.feed_unattended());
  static_cast<Event&>(event).set({chain_.last_signal(), this});
  return {};
}

Status Stream::wait(backend::Event& event) {
  auto [signal, stream] = static_cast<Event&>(event).point();
  if (!signal || stream == this || runtime_.signals.has_finished(signal))
    return {};

  OperationChain::Draft draft = TENURE_TRY(chain_.begin(0));
  Queue& queue = *TENURE_TRY(chain_.queue());
  const Packet packet =
      join_packet(signal.handle(), draft->previous.handle(), draft->done.handle());
  draft->awaited = std::move(signal);
  return submit_packets(std::move(draft), queue, {&packet, 1});
}

Status Stream::submit_copy(OperationChain::Draft draft, End to, End from, size_t bytes) {
  TENURE_TRY(chain_.submit_copy(*draft, {to, from, bytes}));
  if (stopwatch_ != nullptr) [[unlikely]]
    stopwatch_->include(draft->done, Stopwatch::Work::kCopy);
  chain_.commit(std::move(draft));
  return {};
}

Status Stream::submit_packets(OperationChain::Draft draft, Queue& queue,
                              std::span<const Packet> packets) {
  TENURE_TRY(chain_.feed_unattended());
  draft->done.set_queue(queue.handle());
  TENURE_TRY(queue.submit(packets));
  if (stopwatch_ != nullptr) [[unlikely]]
    stopwatch_->include(draft->done, Stopwatch::Work::kDispatch);
  chain_.commit(std::move(draft));
  return {};
}

}  // namespace tenure::amdgpu
