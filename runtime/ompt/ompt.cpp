// The stream of events, as OMPT's callbacks and trace records.

#include <cxxabi.h>

#include <map>
#include <set>

#include "common/base/immortal.h"
#include "common/openmp/libomp.h"
#include "common/os/loaded_object.h"
#include "runtime/devices.h"
#include "runtime/listeners/listeners.h"
#include "runtime/ompt/trace.h"

namespace tenure::runtime::ompt {
namespace {

using events::Construct;
using events::Operation;
using events::Work;

TargetKind kind_of(const Construct& construct) {
  return TargetKind{static_cast<int>(construct.kind) + 1 +
                    (construct.is_nowait ? kNowaitKinds : 0)};
}

std::optional<DataOp> data_op_of(Work work) {
  switch (work) {
    case Work::kAllocation: return DataOp::kAllocate;
    case Work::kToDevice: return DataOp::kToDevice;
    case Work::kFromDevice:
    case Work::kBetweenDevices: return DataOp::kFromDevice;
    case Work::kFree: return DataOp::kDelete;
    case Work::kAssociation: return DataOp::kAssociate;
    case Work::kDisassociation: return DataOp::kDisassociate;
    default: return std::nullopt;
  }
}

/// Its id is the tool's, and its times are unset.
Record::DataOperation describe(const Operation& operation, DataOp kind) {
  const auto number = [](int device) { return device == events::kHost ? devices.count() : device; };
  const bool is_free = kind == DataOp::kDelete;
  return {operation.tool_data,
          kind,
          as_pointer(operation.from.address),
          number(operation.from.device),
          as_pointer(operation.to.address),
          is_free ? -1 : number(operation.to.device),
          operation.bytes,
          0,
          operation.construct->return_address};
}

unsigned flags_of(const Construct& construct, MapType type) {
  const auto flag = [&](uint64_t bit, MapFlag value) { return type.any(bit) ? value : 0U; };
  const unsigned kind =
      flag(MapType::kTo, kTo) | flag(MapType::kFrom, kFrom) | flag(MapType::kDelete, kDelete);
  const MapFlag otherwise = construct.kind == Construct::Kind::kExitData ? kRelease : kAlloc;
  return (kind != 0 ? kind : otherwise) | flag(MapType::kImplicit, kImplicit);
}

/// A tool that has both forms of a callback gets the _emi one. With that it chooses the ids.
class Tool final : public events::Listener {
 public:
  void start(Lookup lookup) {
    get_callback_ = reinterpret_cast<decltype(get_callback_)>(lookup("ompt_get_callback"));
    get_task_ = reinterpret_cast<decltype(get_task_)>(lookup("ompt_get_task_data"));
    get_target_task_ =
        reinterpret_cast<decltype(get_target_task_)>(lookup("ompt_get_target_task_data"));
    if (get_callback_ == nullptr || get_task_ == nullptr || get_target_task_ == nullptr)
      return;
    is_active_ = true;
    events::subscribe(*this);
    // This comes before the plugins close, and before libomp ends the tool.
    abi::__cxa_atexit([](void*) { immortal<Tool>().finish(); }, nullptr, nullptr);
  }

  void finish() {
    std::unique_lock guard(mutex_);
    const std::set<std::pair<int, uint64_t>> images = std::exchange(images_, {});
    const std::vector<int> opened = std::exchange(opened_, {});
    guard.unlock();
    for (const auto& [device, image] : images)
      call<Event::kDeviceUnload>(device, image);
    for (const int device : opened) {
      trace_of(device)->stop();
      call<Event::kDeviceFinalize>(device);
    }
    is_active_ = false;
  }

  void device_opened(int device) override {
    const DeviceProperties& properties = devices.find(device)->properties();
    std::unique_lock guard(mutex_);
    Trace& trace = traces_.try_emplace(device, device, properties.compute_units).first->second;
    opened_.push_back(device);
    guard.unlock();
    call<Event::kDeviceInitialize>(device, properties.architecture.c_str(), &trace, Trace::look_up,
                                   nullptr);
  }

  void image_loaded(const events::LoadedImage& image) override {
    if (const std::lock_guard guard(mutex_); !images_.emplace(image.device, image.id).second)
      return;
    // Its place in the file is not known, and nor is its address on the device.
    call<Event::kDeviceLoad>(image.device, image.file, -1, kNoAddress, image.bytes.size(),
                             as_pointer(image.bytes.begin), kNoAddress, image.id);
  }

  void image_unloaded(const events::LoadedImage& image) override {
    if (const std::lock_guard guard(mutex_); images_.erase({image.device, image.id}) == 0)
      return;
    call<Event::kDeviceUnload>(image.device, image.id);
  }

  void construct_began(Construct& construct) override {
    if (construct.kind == Construct::Kind::kRoutine || !is_active_)
      return;
    construct.tool.task = get_task_();
    construct.tool.target_task = construct.is_nowait ? get_target_task_() : nullptr;
    if (find<Event::kTargetEmi>() == nullptr)
      construct.tool.data = ++last_id_;
    tell(construct, Endpoint::kBegin);
  }

  void construct_ended(Construct& construct) override {
    if (construct.kind != Construct::Kind::kRoutine)
      tell(construct, Endpoint::kEnd);
  }

  void items_mapped(Construct& construct, std::span<const events::Item> items) override {
    if (items.empty() || (find<Event::kMapEmi>() == nullptr && find<Event::kMap>() == nullptr))
      return;
    std::vector<void*> on_host;
    std::vector<void*> on_device;
    std::vector<size_t> bytes;
    std::vector<unsigned> flags;
    for (const events::Item& item : items) {
      on_host.push_back(as_pointer(item.host.begin));
      on_device.push_back(as_pointer(item.device));
      bytes.push_back(item.host.size());
      flags.push_back(flags_of(construct, item.type));
    }
    if (!call<Event::kMapEmi>(&construct.tool.data, items.size(), on_host.data(), on_device.data(),
                              bytes.data(), flags.data(), construct.return_address))
      call<Event::kMap>(construct.tool.data, items.size(), on_host.data(), on_device.data(),
                        bytes.data(), flags.data(), construct.return_address);
  }

  void operation_began(Operation& operation) override { tell(operation, Endpoint::kBegin); }

  void operation_ended(Operation& operation) override {
    // The device times only what is queued.
    if (operation.work >= Work::kAllocation)
      trace(operation, operation.start, events::Clock::now(), 0);
    tell(operation, Endpoint::kEnd);
  }

  void activity_finished(const std::string&, const events::Activity& activity) override {
    if (!activity.cause || activity.cause->work >= Work::kAllocation ||
        activity.work >= Work::kAllocation ||
        (activity.cause->work == Work::kKernel) != (activity.work == Work::kKernel))
      return;
    Operation operation = *activity.cause;
    operation.bytes = activity.bytes;
    // A host kernel makes its own teams.
    const auto& shape = activity.shape;
    trace(
        operation, activity.start, activity.end,
        shape ? shape->blocks[0] * shape->blocks[1] * shape->blocks[2] : operation.requested_teams);
  }

 private:
  /// A tool may register a callback at any time.
  template <Event kEvent>
  typename Callback<kEvent>::Type find() const {
    Function callback = nullptr;
    if (is_active_)
      get_callback_(kEvent, &callback);
    return reinterpret_cast<typename Callback<kEvent>::Type>(callback);
  }

  /// Answers whether the tool has that callback.
  template <Event kEvent, class... Args>
  bool call(Args... args) const {
    const auto callback = find<kEvent>();
    if (callback != nullptr)
      callback(args...);
    return callback != nullptr;
  }

  Trace* trace_of(int device) {
    const std::lock_guard guard(mutex_);
    const auto found = traces_.find(device);
    return found != traces_.end() ? &found->second : nullptr;
  }

  void add_record(const Construct& construct, Record record, Event emi_type) {
    record.thread = construct.thread;
    record.target_id = construct.tool.data;
    if (Trace* trace = events::wanting_times != 0 ? trace_of(construct.device) : nullptr)
      trace->add(record, emi_type);
  }

  void tell(Construct& construct, Endpoint endpoint) {
    auto& [data, task, target_task] = construct.tool;
    const TargetKind kind = kind_of(construct);
    if (!call<Event::kTargetEmi>(kind, endpoint, construct.device, task, target_task, &data,
                                 construct.return_address))
      call<Event::kTarget>(kind, endpoint, construct.device, task, data, construct.return_address);
    add_record(construct,
               {.type = Event::kTarget,
                .time = Trace::time_of(events::Clock::now()),
                .target = {kind, endpoint, construct.device,
                           task != nullptr ? *static_cast<Data*>(task) : 0, data,
                           construct.return_address}},
               Event::kTargetEmi);
  }

  void tell(Operation& operation, Endpoint endpoint) {
    auto& [data, task, target_task] = operation.construct->tool;
    Id& id = operation.tool_data;
    // The plain forms have no end.
    const bool is_begin = endpoint == Endpoint::kBegin;
    if (operation.work == Work::kKernel) {
      if (!call<Event::kSubmitEmi>(endpoint, &data, &id, operation.requested_teams) && is_begin)
        call<Event::kSubmit>(data, id = ++last_id_, operation.requested_teams);
    } else if (const std::optional<DataOp> kind = data_op_of(operation.work)) {
      const Record::DataOperation op = describe(operation, *kind);
      if (!call<Event::kDataOpEmi>(endpoint, target_task, &data, &id, op.kind, op.from,
                                   op.from_device, op.to, op.to_device, op.bytes, op.code) &&
          is_begin)
        call<Event::kDataOp>(data, id = ++last_id_, op.kind, op.from, op.from_device, op.to,
                             op.to_device, op.bytes, op.code);
    }
  }

  void trace(const Operation& operation, events::Clock::time_point start,
             events::Clock::time_point end, unsigned granted_teams) {
    if (operation.work == Work::kKernel) {
      const Record record{.type = Event::kSubmit,
                          .time = Trace::time_of(start),
                          .kernel = {operation.tool_data, operation.requested_teams, granted_teams,
                                     Trace::time_of(end)}};
      add_record(*operation.construct, record, Event::kSubmitEmi);
    } else if (const std::optional<DataOp> kind = data_op_of(operation.work)) {
      Record record{.type = Event::kDataOp,
                    .time = Trace::time_of(start),
                    .data_operation = describe(operation, *kind)};
      record.data_operation.end = Trace::time_of(end);
      add_record(*operation.construct, record, Event::kDataOpEmi);
    }
  }

  int (*get_callback_)(Event, Function*) = nullptr;
  void* (*get_task_)() = nullptr;
  void* (*get_target_task_)() = nullptr;
  /// From its start until its devices are finalised.
  std::atomic<bool> is_active_ = false;
  std::atomic<Id> last_id_ = 0;

  /// Never held during a callback.
  std::mutex mutex_;
  std::map<int, Trace> traces_;
  std::vector<int> opened_;
  std::set<std::pair<int, uint64_t>> images_;
};

}  // namespace
}  // namespace tenure::runtime::ompt

void tenure::runtime::listen_for_tool() {
  using namespace ompt;
  // libomp keeps a pointer to it.
  static constinit StartToolResult result{
      .initialize = [](Lookup lookup, int,
                       Data*) { return lookup != nullptr ? immortal<Tool>().start(lookup), 1 : 0; },
      .finalize = [](Data*) { immortal<Tool>().finish(); }};
  static constinit std::mutex connecting;
  static constinit std::atomic<bool> has_begun = false;
  // The tool's initialiser may itself use a device.
  static constinit thread_local bool is_within = false;
  if (std::exchange(is_within, true))
    return;
  if (const std::unique_lock guard = lock_unless_loading(connecting); !has_begun.exchange(true))
    libomp::connect_to_tool(&result);
  is_within = false;
}
