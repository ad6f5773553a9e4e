#include "plugins/cuda/stream.h"

#include <algorithm>
#include <cstring>

#include "common/device/program_memory.h"
#include "plugins/cuda/backlog.h"
#include "plugins/cuda/handles.h"
#include "plugins/cuda/memory.h"
#include "plugins/cuda/module.h"

namespace tenure::cuda {
namespace {

template <class Word>
Word read_word(Bytes bytes) {
  Word word;
  std::memcpy(&word, bytes.data(), sizeof word);
  return word;
}

/// As much as a backlog holds of one copy.
template <class Byte>
std::span<Byte> piece_at(std::span<Byte> whole, size_t offset) {
  return whole.subspan(offset, std::min(whole.size() - offset, Backlog::kLargestCopy));
}

class Event final : public backend::Event {
 public:
  Event(const PrimaryContext& context, CUevent event)
      : library_(context.library()), event_(event, {&context}) {}

  Status synchronize() override { return TENURE_CUDA(library_, cuEventSynchronize, handle()); }

  CUevent handle() const { return event_.get(); }

 private:
  const Library& library_;
  OwnedEvent event_;
};

Result<std::unique_ptr<Event>> create_event(const PrimaryContext& context, unsigned flags) {
  CUevent event = nullptr;
  TENURE_TRY(TENURE_CUDA_IN(context, cuEventCreate, &event, flags));
  return std::make_unique<Event>(context, event);
}

/// An event with a time on each side of the work.
class Stopwatch final : public backend::Stopwatch {
 public:
  Stopwatch(const PrimaryContext& context, backend::Stream& stream, std::unique_ptr<Event> start,
            std::unique_ptr<Event> end)
      : context_(context), stream_(stream), start_(std::move(start)), end_(std::move(end)) {}

  Status start() override { return stream_.record(*start_); }
  Status stop() override { return stream_.record(*end_); }

  Result<Reading> read(const backend::Stopwatch& origin) override {
    const auto delay = TENURE_TRY(between(*static_cast<const Stopwatch&>(origin).start_, *start_));
    return Reading{delay, TENURE_TRY(between(*start_, *end_))};
  }

 private:
  Result<std::chrono::nanoseconds> between(const Event& earlier, const Event& later) const {
    float milliseconds = 0;
    TENURE_TRY(TENURE_CUDA_IN(context_, cuEventElapsedTime, &milliseconds, earlier.handle(),
                              later.handle()));
    return std::chrono::duration_cast<std::chrono::nanoseconds>(
        std::chrono::duration<double, std::milli>(milliseconds));
  }

  const PrimaryContext& context_;
  backend::Stream& stream_;
  const std::unique_ptr<Event> start_;
  const std::unique_ptr<Event> end_;
};

/// A driver call that queues work, made in its turn.
#define TENURE_QUEUE(...) backlog_.then([&] { return TENURE_CUDA(library_, __VA_ARGS__); })

class Stream final : public backend::Stream {
 public:
  Stream(Context& context, CUstream stream)
      : context_(context),
        library_(context.primary().library()),
        stream_(stream, {&context.primary()}),
        backlog_(context.primary(), stream) {}

  Status upload(DeviceAddress to, Bytes from) override {
    const Route route = TENURE_TRY(route_for(from));
    if (route == Route::kAnyToAny)
      return copy_anywhere(to, DeviceAddress(from.data()), from.size());
    if (route == Route::kStaged && TENURE_TRY(context_.large_transfers().upload(*this, to, from)))
      return {};
    if (backlog_.can_hold_upload(from.size()))
      return backlog_.upload(to, from);
    const auto copy = [&] {
      return library_.cuMemcpyHtoDAsync(to.value(), from.data(), from.size(), handle());
    };
    return TENURE_TRY(try_directly(from, "cuMemcpyHtoDAsync", copy)) ? Status()
                                                                     : upload_staged(to, from);
  }

  Status download(std::span<std::byte> to, DeviceAddress from) override {
    const Route route = TENURE_TRY(route_for(to));
    if (route == Route::kAnyToAny)
      return copy_anywhere(DeviceAddress(to.data()), from, to.size());
    if (route == Route::kStaged && TENURE_TRY(context_.large_transfers().download(*this, to, from)))
      return {};
    if (Backlog::can_hold_download(to.size()))
      return backlog_.download(to, from);
    const auto copy = [&] {
      return library_.cuMemcpyDtoHAsync(to.data(), from.value(), to.size(), handle());
    };
    return TENURE_TRY(try_directly(to, "cuMemcpyDtoHAsync", copy)) ? Status()
                                                                   : download_staged(to, from);
  }

  Status copy(backend::Context& destination, DeviceAddress to, DeviceAddress from,
              size_t bytes) override {
    if (&destination == &context_)
      return TENURE_QUEUE(cuMemcpyDtoDAsync, to.value(), from.value(), bytes, handle());
    const auto& peer = static_cast<Context&>(destination);
    TENURE_TRY(context_.connect_to(peer));
    return TENURE_QUEUE(cuMemcpyPeerAsync, to.value(), peer.primary().handle(), from.value(),
                        context_.primary().handle(), bytes, handle());
  }

  Status fill(DeviceRange range, Bytes pattern) override {
    const CUdeviceptr to = range.start.value();
    const size_t count = range.size / pattern.size();
    switch (pattern.size()) {
      case 1:
        return TENURE_QUEUE(cuMemsetD8Async, to, read_word<uint8_t>(pattern), count, handle());
      case 2:
        return TENURE_QUEUE(cuMemsetD16Async, to, read_word<uint16_t>(pattern), count, handle());
      default:
        return TENURE_QUEUE(cuMemsetD32Async, to, read_word<uint32_t>(pattern), count, handle());
    }
  }

  Status launch(const backend::Launch& launch) override {
    return backlog_.then([&] {
      return static_cast<const Kernel&>(launch.kernel)
          .launch(library_, handle(), launch.shape, launch.arguments);
    });
  }

  Status record(backend::Event& event) override {
    return TENURE_QUEUE(cuEventRecord, static_cast<Event&>(event).handle(), handle());
  }

  Status wait(backend::Event& event) override {
    return TENURE_QUEUE(cuStreamWaitEvent, handle(), static_cast<Event&>(event).handle(), 0);
  }

  Result<std::unique_ptr<backend::Stopwatch>> create_stopwatch() override {
    const PrimaryContext& context = context_.primary();
    auto start = TENURE_TRY(create_event(context, CU_EVENT_DEFAULT));
    auto end = TENURE_TRY(create_event(context, CU_EVENT_DEFAULT));
    return std::make_unique<Stopwatch>(context, *this, std::move(start), std::move(end));
  }

  Status synchronize() override { return backlog_.wait(); }
  Result<bool> is_done() override { return backlog_.poll(); }
  void* native_handle() override { return handle(); }

 private:
  enum class Route {
    kPlain,
    kStaged,    ///< It is large and pageable.
    kAnyToAny,  ///< The host's side is not the host's, so only the driver may touch it.
  };

  Result<Route> route_for(Bytes host) const {
    const bool is_large = host.size() >= LargeTransfers::kLeastBytes;
    if (!is_large && is_program_memory(host.data()))
      return Route::kPlain;
    switch (TENURE_TRY(ask_about(library_, host.data()))) {
      case HostSide::kPageable: return is_large ? Route::kStaged : Route::kPlain;
      case HostSide::kPinned: return Route::kPlain;
      default: return Route::kAnyToAny;
    }
  }

  /// False if the driver refuses the copy because `host` is partly pinned. Anyone may pin, and the
  /// driver is slow to tell of it beforehand.
  template <class Copy>
  Result<bool> try_directly(Bytes host, const char* call, Copy copy) {
    CUresult result = CUDA_SUCCESS;
    Status status = backlog_.then([&] { return library_.check(result = copy(), call); });
    if (result == CUDA_ERROR_INVALID_VALUE &&
        TENURE_TRY(is_partly_pinned(context_.primary(), host)))
      return false;
    TENURE_TRY(std::move(status));
    return true;
  }

  Status upload_staged(DeviceAddress to, Bytes from) {
    if (from.size() >= LargeTransfers::kLeastBytes &&
        TENURE_TRY(context_.large_transfers().upload(*this, to, from)))
      return {};
    // Earlier work may still write the source.
    TENURE_TRY(synchronize());
    for (size_t at = 0; at < from.size(); at += Backlog::kLargestCopy)
      TENURE_TRY(backlog_.upload(to + at, piece_at(from, at)));
    return {};
  }

  Status download_staged(std::span<std::byte> to, DeviceAddress from) {
    if (to.size() >= LargeTransfers::kLeastBytes &&
        TENURE_TRY(context_.large_transfers().download(*this, to, from)))
      return {};
    for (size_t at = 0; at < to.size(); at += Backlog::kLargestCopy)
      TENURE_TRY(backlog_.download(piece_at(to, at), from + at));
    return {};
  }

  Status copy_anywhere(DeviceAddress to, DeviceAddress from, size_t bytes) {
    return TENURE_QUEUE(cuMemcpyAsync, to.value(), from.value(), bytes, handle());
  }

  CUstream handle() const { return stream_.get(); }

  Context& context_;
  const Library& library_;
  OwnedStream stream_;
  Backlog backlog_;
};

}  // namespace

Result<std::unique_ptr<backend::Stream>> make_stream(Context& context) {
  // Non-blocking: work that the program puts on the default stream neither waits for ours nor holds
  // it up.
  CUstream stream = nullptr;
  TENURE_TRY(TENURE_CUDA_IN(context.primary(), cuStreamCreate, &stream, CU_STREAM_NON_BLOCKING));
  return std::make_unique<Stream>(context, stream);
}

Result<std::unique_ptr<backend::Event>> make_event(const PrimaryContext& context) {
  return TENURE_TRY(create_event(context, CU_EVENT_DISABLE_TIMING | CU_EVENT_BLOCKING_SYNC));
}

}  // namespace tenure::cuda
