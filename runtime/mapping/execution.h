#pragma once

#include "runtime/device_work.h"
#include "runtime/mapping/request.h"
#include "runtime/mapping/workspace.h"
#include "runtime/table/data_environment.h"

namespace tenure::runtime {

/// What the steps of one construct work on. It lasts as long as the construct.
struct Execution {
  Execution(DataEnvironment& environment, Device& device, const Request& request)
      : environment(environment),
        request(request),
        items(workspace->items),
        observation(events::is_heard() ? observe(request, environment.number()) : nullptr),
        work(device, environment.number(), observation ? &observation->construct() : nullptr) {}

  ConstructId id() const { return ConstructId{host_address(this)}; }

  DataEnvironment& environment;
  const Request& request;
  const BorrowedWorkspace workspace;
  /// Each that has a mapping pins it, until unpin_items().
  std::vector<Item>& items;
  /// Null unless someone listens.
  const std::unique_ptr<Observation> observation;
  DeviceWork work;

  bool has_created = false;
  /// Some mapping that it created is not filled yet.
  bool is_filling = false;
  /// Follows the copies into those mappings, for other threads that want them.
  Event* arrival = nullptr;

 private:
  static std::unique_ptr<Observation> observe(const Request& request, int device);
};

}  // namespace tenure::runtime
