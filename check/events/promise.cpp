#include "check/events/past.h"

namespace tenure::check {

constinit std::atomic<std::shared_ptr<const Promise> (*)(bool)> make_promise = nullptr;

const std::shared_ptr<const Promise>*& promise_being_submitted() {
  static constinit thread_local const std::shared_ptr<const Promise>* promise = nullptr;
  return promise;
}

}  // namespace tenure::check
