#include "plugins/amdgpu/copy_feeder.h"

#include <algorithm>
#include <memory>

#include "common/base/backoff.h"

namespace tenure::amdgpu {
namespace {

/// A larger copy is worth starting while the program does something else.
constexpr size_t kMostBytesLeftToWaiter = 64 * 1024;

/// One bit, or none if the runtime should choose.
uint32_t idle_engine(const hsa::Library& hsa, hsa_agent_t to, hsa_agent_t from) {
  uint32_t engines = 0;
  if (hsa.hsa_amd_memory_copy_engine_status == nullptr ||
      hsa.hsa_amd_memory_async_copy_on_engine == nullptr ||
      hsa.hsa_amd_memory_copy_engine_status(to, from, &engines) != HSA_STATUS_SUCCESS)
    return 0;
  return engines & -engines;
}

}  // namespace

struct CopyFeeder::Watch {
  CopyFeeder& feeder;
  Signal packet;  ///< Held, so that it is not set to 1 again before the runtime has looked.
};

CopyFeeder::~CopyFeeder() {
  for (Backoff backoff; watches_ != 0;)
    backoff.pause();
}

Status CopyFeeder::submit(const Copy& copy, uint64_t position, const Signal& previous,
                          const Signal& done, std::optional<Error>& refusal) {
  const bool follows_packet = previous && previous.queue() != nullptr;
  if (!follows_packet && !is_holding())
    return send(copy, previous, done);
  {
    const std::lock_guard lock(mutex_);
    held_.push_back({copy, position, previous, done, refusal, follows_packet});
    is_holding_.store(true, std::memory_order_release);
  }
  // If this fails, the copy only starts later.
  if (copy.bytes > kMostBytesLeftToWaiter)
    std::ignore = watch_last_packet();
  return {};
}

Status CopyFeeder::send(const Copy& copy, const Signal& previous, const Signal& done) const {
  // After a fault no engine would make the copy, and starting an engine would never return.
  TENURE_TRY(runtime_.alarm.check());
  const hsa::Library& hsa = runtime_.hsa;
  const auto& [to, from, bytes] = copy;
  const hsa_signal_t dependency = previous.handle();
  // The runtime refuses an empty list that is not null.
  const uint32_t count = previous ? 1 : 0;
  const hsa_signal_t* dependencies = previous ? &dependency : nullptr;

  const uint32_t engine =
      runtime_.options.spreads_copies ? idle_engine(hsa, to.agent, from.agent) : 0;
  if (engine == 0) [[likely]]
    return TENURE_HSA(hsa, hsa_amd_memory_async_copy, to.address, to.agent, from.address,
                      from.agent, bytes, count, dependencies, done.handle());
  return TENURE_HSA(hsa, hsa_amd_memory_async_copy_on_engine, to.address, to.agent, from.address,
                    from.agent, bytes, count, dependencies, done.handle(),
                    hsa_amd_sdma_engine_id_t{engine}, false);
}

Signal CopyFeeder::feed_held(uint64_t end) {
  const std::lock_guard lock(mutex_);
  for (; !held_.empty(); held_.pop_front()) {
    const Held& next = held_.front();
    if (next.follows_packet && !runtime_.signals.seems_finished(next.previous))
      return next.position < end ? next.previous : Signal();
    if (const Status sent = send(next.copy, next.previous, next.done); !sent) [[unlikely]] {
      next.refusal = sent.error();
      if (next.previous)  // At most a copy that an engine has.
        std::ignore = runtime_.signals.wait(next.previous);
      runtime_.hsa.hsa_signal_store_screlease(next.done.handle(), 0);
    }
  }
  is_holding_.store(false, std::memory_order_release);
  return {};
}

// Copies that wait for earlier packets were watched when the next packet was queued.
Status CopyFeeder::watch_last_packet() {
  feed();
  const std::lock_guard lock(mutex_);
  const auto first = std::find_if(held_.rbegin(), held_.rend(),
                                  [](const Held& held) { return held.follows_packet; });
  if (first == held_.rend() || first->is_watched)
    return {};
  auto watch = std::make_unique<Watch>(*this, first->previous);
  TENURE_TRY(TENURE_HSA(runtime_.hsa, hsa_amd_signal_async_handler, watch->packet.handle(),
                        HSA_SIGNAL_CONDITION_LT, 1, on_packet_done, watch.get()));
  std::ignore = watch.release();
  first->is_watched = true;
  ++watches_;
  return {};
}

bool CopyFeeder::on_packet_done(hsa_signal_value_t, void* watch) {
  std::unique_ptr<Watch> owned(static_cast<Watch*>(watch));
  CopyFeeder& feeder = owned->feeder;
  // This takes the lock, and so waits until the watch has been counted.
  feeder.feed_held(0);
  owned.reset();
  --feeder.watches_;
  return false;
}

}  // namespace tenure::amdgpu
