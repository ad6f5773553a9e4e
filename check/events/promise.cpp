#include "check/events/driver_listener.h"
#include "check/events/past.h"

namespace tenure::check {
namespace {

constinit std::atomic<bool> has_calls = false;

}  // namespace

constinit std::atomic<DriverListener*> driver_listener = nullptr;
constinit std::atomic<std::shared_ptr<const Promise> (*)(bool)> make_promise = nullptr;

std::shared_ptr<const Promise> promise_call() {
  const auto make = make_promise.load();
  if (make == nullptr)
    return nullptr;
  has_calls = true;
  const std::shared_ptr<const Promise> made = make(false);
  return std::make_shared<Promise>(made->construct, made->after, false, true);
}

bool has_promised_calls() { return has_calls; }

const std::shared_ptr<const Promise>*& promise_being_submitted() {
  static constinit thread_local const std::shared_ptr<const Promise>* promise = nullptr;
  return promise;
}

}  // namespace tenure::check
