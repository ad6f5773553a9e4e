#pragma once

#include <span>
#include <string_view>

#include "runtime/device_work.h"
#include "runtime/table/data_environment.h"

namespace tenure::runtime {

/// One call of an omp_target_* routine.
struct Call {
  std::string_view routine;
  const void* return_address;
};

/// Where the pointers of such a call point: into a device, or the host.
class Place {
 public:
  static Result<Place> of(int device_number);

  bool is_host() const { return environment_ == nullptr; }
  /// These two are only for a device.
  DataEnvironment& environment() const { return *environment_; }

  /// Calls `body(DeviceWork&)` during a visit, and waits for what it queued.
  template <class Body>
  Status work(const Call& call, WhenClosed when_closed, Body body) const {
    return environment_->visit(when_closed, [&](Device& device) {
      const int number = environment_->number();
      std::optional<Observation> observation;
      if (events::is_heard()) [[unlikely]]
        observation.emplace(events::Construct{.kind = events::Construct::Kind::kRoutine,
                                              .name = call.routine,
                                              .device = number,
                                              .return_address = call.return_address});
      DeviceWork work(device, number, observation ? &observation->construct() : nullptr);
      Status done = work.finish(body(work));
      if (observation) [[unlikely]]
        observation->end();
      return done;
    });
  }

 private:
  explicit Place(DataEnvironment* environment) : environment_(environment) {}

  DataEnvironment* environment_;
};

/// A block within an array of several dimensions, outermost first, counted in elements.
struct Block {
  Place place;
  uintptr_t array;
  std::span<const size_t> offsets;
  std::span<const size_t> dimensions;
};

/// It returns when the bytes have arrived. With no dimensions, the block is one element.
Status copy_block(const Call& call, Block to, Block from, std::span<const size_t> volume,
                  size_t element_bytes);

}  // namespace tenure::runtime
