// Streams and events. A call that is given a handle needs no current context.

#include <algorithm>

#include "sim/cuda/call.h"

using namespace tenure::sim;
using namespace tenure::sim::cuda;

namespace {

CUresult query(Context& context, const std::vector<WorkQueue::Mark>& marks) {
  if (!std::ranges::all_of(marks, &WorkQueue::Mark::is_reached))
    return CUDA_ERROR_NOT_READY;
  context.await(marks);
  return context.fault;
}

/// Lower numbers are higher priorities.
constexpr int kLeastPriority = 0;
constexpr int kGreatestPriority = -5;

void create_stream(Call& call, CUstream* handle, unsigned flags, int priority) {
  require(handle != nullptr && flags <= CU_STREAM_NON_BLOCKING);
  Context& context = call.healthy_context();
  give_handle(handle, call.library.streams,
              context.create_stream(flags != CU_STREAM_NON_BLOCKING,
                                    std::clamp(priority, kGreatestPriority, kLeastPriority)));
  call.library.belongings.add(call.outer_name, context, bits_of(*handle));
}

}  // namespace

CUresult cuCtxGetStreamPriorityRange(int* least, int* greatest) {
  return Call::run(__func__, [&](Call& call) {
    call.current_context();
    if (least != nullptr)
      *least = kLeastPriority;
    if (greatest != nullptr)
      *greatest = kGreatestPriority;
  });
}

CUresult cuStreamCreate(CUstream* handle, unsigned flags) {
  return Call::run(__func__,
                   [&](Call& call) { create_stream(call, handle, flags, kLeastPriority); });
}

CUresult cuStreamCreateWithPriority(CUstream* handle, unsigned flags, int priority) {
  return Call::run(__func__, [&](Call& call) { create_stream(call, handle, flags, priority); });
}

CUresult cuStreamGetFlags(CUstream handle, unsigned* flags) {
  return Call::run(__func__, [&](Call& call) {
    give(flags, call.stream(handle)->is_blocking ? CU_STREAM_DEFAULT : CU_STREAM_NON_BLOCKING);
  });
}

CUresult cuStreamGetPriority(CUstream handle, int* priority) {
  return Call::run(__func__, [&](Call& call) { give(priority, call.stream(handle)->priority); });
}

CUresult cuStreamGetId(CUstream handle, unsigned long long* id) {
  return Call::run(__func__, [&](Call& call) { give(id, call.stream(handle)->id); });
}

CUresult cuStreamGetCtx(CUstream handle, CUcontext* context) {
  return Call::run(__func__,
                   [&](Call& call) { give(context, handle_of(&call.stream(handle)->context)); });
}

CUresult cuStreamDestroy_v2(CUstream handle) {
  return Call::run(__func__, [&](Call& call) {
    const std::shared_ptr<Stream> stream = call.remove(call.library.streams, handle);
    call.library.belongings.remove(bits_of(handle));
    stream->context.retire_stream(*stream);
    healthy(stream->context);
  });
}

CUresult cuStreamQuery(CUstream handle) {
  return Call::run(__func__, [&](Call& call) {
    const std::shared_ptr<Stream> stream = call.stream(handle);
    return query(stream->context, stream->context.outstanding(*stream));
  });
}

CUresult cuStreamSynchronize(CUstream handle) {
  return Call::run(__func__, [&](Call& call) {
    const std::shared_ptr<Stream> stream = call.stream(handle);
    stream->context.await(stream->context.outstanding(*stream));
    healthy(stream->context);
  });
}

CUresult cuStreamWaitEvent(CUstream stream_handle, CUevent event, unsigned flags) {
  return Call::run(__func__, [&](Call& call) {
    require(flags == 0);
    const std::shared_ptr<Stream> stream = call.stream(stream_handle);
    const WorkQueue::Mark mark = call.find(call.library.events, event)->latest().mark;
    healthy(stream->context).submit(*stream, [mark](Past& past) { past.join(mark.wait()); });
  });
}

CUresult cuLaunchHostFunc(CUstream handle, CUhostFn function, void* user_data) {
  return Call::run(__func__, [&](Call& call) {
    require(function != nullptr);
    const std::shared_ptr<Stream> stream = call.stream(handle);
    healthy(stream->context).submit(*stream, [=](Past& past) {
      call_back(past, [&] { function(user_data); });
    });
  });
}

CUresult cuStreamAddCallback(CUstream handle, CUstreamCallback callback, void* user_data,
                             unsigned flags) {
  return Call::run(__func__, [&](Call& call) {
    require(callback != nullptr && flags == 0);
    const std::shared_ptr<Stream> stream = call.stream(handle);
    Context& context = healthy(stream->context);
    context.submit(
        *stream,
        [=, &context](Past& past) {
          call_back(past, [&] { callback(handle, context.fault, user_data); });
        },
        Context::AfterFault::kRun);
  });
}

CUresult cuEventCreate(CUevent* handle, unsigned flags) {
  return Call::run(__func__, [&](Call& call) {
    require(handle != nullptr && flags <= (CU_EVENT_BLOCKING_SYNC | CU_EVENT_DISABLE_TIMING));
    Context& context = call.healthy_context();
    give_handle(handle, call.library.events,
                std::make_shared<Event>(context, (flags & CU_EVENT_DISABLE_TIMING) == 0));
    call.library.belongings.add(call.outer_name, context, bits_of(*handle));
  });
}

CUresult cuEventDestroy_v2(CUevent handle) {
  return Call::run(__func__, [&](Call& call) {
    call.library.belongings.remove(bits_of(handle));
    healthy(call.remove(call.library.events, handle)->context);
  });
}

CUresult cuEventRecord(CUevent event_handle, CUstream stream_handle) {
  return Call::run(__func__, [&](Call& call) {
    const std::shared_ptr<Event> event = call.find(call.library.events, event_handle);
    const std::shared_ptr<Stream> stream = call.stream(stream_handle);
    if (&event->context != &stream->context)
      call.violate(CUDA_ERROR_INVALID_HANDLE, "the event and the stream are of different contexts");
    const auto time = std::make_shared<uint64_t>();
    event->set_latest({healthy(stream->context)
                           .submit(*stream, [time](Past&) { *time = ptx::nanoseconds_now(); }),
                       time});
  });
}

CUresult cuEventQuery(CUevent handle) {
  return Call::run(__func__, [&](Call& call) {
    const std::shared_ptr<Event> event = call.find(call.library.events, handle);
    return query(event->context, {event->latest().mark});
  });
}

CUresult cuEventSynchronize(CUevent handle) {
  return Call::run(__func__, [&](Call& call) {
    const std::shared_ptr<Event> event = call.find(call.library.events, handle);
    event->context.await({event->latest().mark});
    healthy(event->context);
  });
}

CUresult cuEventElapsedTime_v2(float* milliseconds, CUevent start, CUevent end) {
  return Call::run(__func__, [&](Call& call) {
    const auto time_of = [&](CUevent handle) {
      const std::shared_ptr<Event> event = call.find(call.library.events, handle);
      const Event::Record record = event->latest();
      require(event->is_timed && record.nanoseconds, CUDA_ERROR_INVALID_HANDLE);
      require(record.mark.is_reached(), CUDA_ERROR_NOT_READY);
      healthy(event->context);
      return static_cast<int64_t>(*record.nanoseconds);
    };
    give(milliseconds, static_cast<float>(time_of(end) - time_of(start)) / 1e6F);
  });
}
