#include "runtime/interop.h"

#include <map>
#include <tuple>

#include "common/base/immortal.h"

namespace tenure::runtime {
namespace {

struct ImplicitObjects {
  std::mutex mutex;
  /// By thread, device and whether it has a stream. Only that thread adds one.
  std::map<std::tuple<int32_t, int, bool>, Interop*> objects;
};

}  // namespace

Result<Interop*> Interop::create(DataEnvironment& environment, bool has_stream) {
  std::unique_ptr<Interop> interop(new Interop(environment));
  TENURE_TRY(environment.visit(WhenClosed::kFail, [&](Device& device) -> Status {
    interop->handles_ = device.context().native_handles();
    if (has_stream) {
      interop->stream_ = TENURE_TRY(device.acquire_stream());
      interop->stream_handle_ = interop->stream_->native_handle();
    }
    return {};
  }));
  return interop.release();
}

Result<Interop*> Interop::implicit(DataEnvironment& environment, bool has_stream, int32_t thread) {
  ImplicitObjects& known = immortal<ImplicitObjects>();
  const std::tuple key(thread, environment.number(), has_stream);
  if (const std::lock_guard guard(known.mutex); known.objects.contains(key))
    return known.objects[key];

  Interop* const interop = TENURE_TRY(create(environment, has_stream));
  interop->is_implicit_ = true;
  // Its stream goes back at teardown, so that it does not count as the program's leftover.
  if (has_stream)
    TENURE_TRY(environment.visit(WhenClosed::kSucceed, [&](Device& device) {
      device.attach(on_release([&device, interop] { device.release(*interop->stream_); }));
      return Status();
    }));
  const std::lock_guard guard(known.mutex);
  return known.objects[key] = interop;
}

Status Interop::wait_for_implicit(int32_t thread) {
  ImplicitObjects& known = immortal<ImplicitObjects>();
  std::vector<Interop*> objects;
  {
    const std::lock_guard guard(known.mutex);
    for (auto one = known.objects.lower_bound({thread, 0, false});
         one != known.objects.end() && std::get<0>(one->first) == thread; ++one)
      objects.push_back(one->second);
  }
  for (Interop* interop : objects)
    TENURE_TRY(interop->wait());
  return {};
}

Status Interop::wait() {
  std::unique_lock guard(mutex_);
  const auto callbacks = std::exchange(callbacks_, {});
  guard.unlock();

  // A stream knows only of our own work, and would not ask the driver if it had none.
  if (stream_ != nullptr)
    TENURE_TRY(environment_.visit(WhenClosed::kSucceed, [&](Device& device) -> Status {
      Event& event = *TENURE_TRY(device.acquire_event());
      Status reached = stream_->record(event).and_then([&] { return stream_->synchronize(); });
      device.release(event);
      return reached;
    }));
  for (const auto& [callback, data] : callbacks)
    callback(this, data);
  return {};
}

Status Interop::release() {
  TENURE_TRY(wait());
  if (is_implicit_)
    return {};
  const std::unique_ptr<Interop> self(this);
  return environment_.visit(WhenClosed::kSucceed, [&](Device& device) {
    if (stream_ != nullptr)
      device.release(*stream_);
    return Status();
  });
}

void Interop::call_after_wait(Callback callback, void* data) {
  const std::lock_guard guard(mutex_);
  callbacks_.emplace_back(callback, data);
}

}  // namespace tenure::runtime
