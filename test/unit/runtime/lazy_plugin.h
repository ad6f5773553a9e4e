#pragma once

#include <sched.h>

#include <cstdlib>
#include <cstring>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "runtime/plugin.h"

namespace tenure::runtime {

/// An asynchronous device that does nothing until it is waited for, the worst that the interface
/// allows: a missing wait or event shows as wrong data. Its kernels are LazyPlugin::Kernel
/// functions.
class LazyPlugin {
 public:
  using Kernel = void(void* const* arguments);

  struct Counts {
    int allocations, live_allocations, copies, waits, events, live_events;
  };
  static inline Counts counts;

  static Plugin entries() {
    counts = {};
    Plugin plugin{};
    plugin.init_requires = [](int64_t) -> int64_t { return 0; };
    plugin.init_device = plugin.use_auto_zero_copy = [](int32_t) { return 0; };
    plugin.data_alloc = [](int32_t, int64_t size, void*, int32_t) {
      const Lock lock;
      ++counts.allocations, ++counts.live_allocations;
      return std::memset(std::malloc(size), 0xee, size);
    };
    plugin.data_delete = [](int32_t, void* address) {
      const Lock lock;
      --counts.live_allocations;
      std::free(address);
      return 0;
    };
    plugin.data_submit_async = plugin.data_retrieve_async = copy;
    plugin.launch_kernel = [](int32_t, void* kernel, void* const* arguments, const ptrdiff_t*,
                              const tgt_kernel_args* shape, tgt_async_info* async) {
      return add(async, [kernel, copy = std::vector(arguments, arguments + shape->argument_count)] {
        reinterpret_cast<Kernel*>(kernel)(copy.data());
      });
    };
    plugin.synchronize = [](int32_t, tgt_async_info* async) {
      const Lock lock;
      ++counts.waits;
      const std::unique_ptr<Shared> stream(static_cast<Shared*>(std::exchange(async->queue, {})));
      Mark{*stream, (*stream)->work.size()}.reach();
      return 0;
    };
    plugin.create_event = [](int32_t, void** event) {
      const Lock lock;
      ++counts.events, ++counts.live_events;
      *event = new Mark;
      return 0;
    };
    plugin.record_event = [](int32_t, void* event, tgt_async_info* async) {
      const Lock lock;
      *static_cast<Mark*>(event) = {stream_of(async), stream_of(async)->work.size()};
      return 0;
    };
    plugin.wait_event = [](int32_t, void* event, tgt_async_info* async) {
      return add(async, [mark = *static_cast<Mark*>(event)] { mark.reach(); });
    };
    plugin.destroy_event = [](int32_t, void* event) {
      const Lock lock;
      --counts.live_events;
      delete static_cast<Mark*>(event);
      return 0;
    };
    return plugin;
  }

 private:
  struct Stream {
    std::vector<std::function<void()>> work;
    size_t done = 0;
  };
  using Shared = std::shared_ptr<Stream>;

  struct Mark {
    void reach() const {
      while (stream->done < position)
        std::exchange(stream->work[stream->done++], nullptr)();
    }
    Shared stream;
    size_t position = 0;
  };

  /// Every call also invites another thread to run.
  struct Lock {
    Lock() { sched_yield(), mutex.lock(); }
    ~Lock() { mutex.unlock(); }
    static inline std::mutex mutex;
  };

  static Shared& stream_of(tgt_async_info* async) {
    if (async->queue == nullptr)
      async->queue = new Shared(std::make_shared<Stream>());
    return *static_cast<Shared*>(async->queue);
  }

  static int32_t add(tgt_async_info* async, std::function<void()> work) {
    const Lock lock;
    stream_of(async)->work.push_back(std::move(work));
    return 0;
  }

  static int32_t copy(int32_t, void* to, const void* from, int64_t size, tgt_async_info* async) {
    return add(async, [=] { ++counts.copies, std::memcpy(to, from, size); });
  }
};

}  // namespace tenure::runtime
