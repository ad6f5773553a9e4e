// Tells a driver that checks accesses what the program's data are called, and how they were mapped.

#include <tenure/memory_checker.h>

#include <map>
#include <mutex>
#include <utility>

#include "check/data/host_observer.h"
#include "check/report/findings.h"
#include "common/base/fortran_names.h"
#include "common/base/immortal.h"
#include "common/base/source_text.h"
#include "runtime/devices.h"
#include "runtime/listeners/listeners.h"

namespace tenure::runtime {
namespace {

using Change = events::MappingChange::Kind;
using events::Work;
using Kind = events::Construct::Kind;

/// Such a map copies as an update does, whoever else is using the mapping.
bool is_always_copied(const events::Operation& operation) {
  return std::ranges::any_of(operation.construct->clauses, [&](const events::Item& item) {
    return item.type.any(MapType::kAlways) &&
           (item.host.begin == operation.from.address || item.host.begin == operation.to.address);
  });
}

void tell_of_scalars(const events::Construct& construct) {
  const SourcePlace place = SourcePlace::of(construct.source);
  // flang does not always name or mark its scalars.
  if (is_fortran_file(place.file))
    return check::host_observer->pass_scalar({}, frame_of(place));
  for (const events::Item& item : construct.clauses)
    if (item.type.all(MapType::kLiteral | MapType::kImplicit))
      check::host_observer->pass_scalar(expression_of(item.name), frame_of(place));
}

class CheckerInformant final : public events::Listener {
 public:
  void add(Target target, backend::Driver::NoteData note) {
    notes_[static_cast<int>(target)] = note;
  }

  void construct_began(events::Construct& construct) override {
    if (check::is_host_seen())
      tell_of_scalars(construct);
    if (const auto make_promise = check::make_promise.load()) {
      const std::lock_guard lock(mutex_);
      promises_.emplace(construct.id, make_promise(construct.is_nowait));
    } else if (construct.is_nowait && findings::are_wanted()) {
      findings::note_limit(
          "libomp did not tell of the program's tasks, as when it serves another OMPT tool, so "
          "`nowait` work was judged by the order that it happened to have");
    }
  }

  void construct_ended(events::Construct& construct) override {
    const std::lock_guard lock(mutex_);
    promises_.erase(construct.id);
  }

  void mapping_changed(const events::MappingChange& change) override {
    if (change.kind == Change::kCreated)
      begin_mapping(change);
    else if (change.kind == Change::kDeclared)
      tell(change.device, TENURE_DATA_DECLARED, change.item, nullptr);
    else if (change.kind == Change::kLeft && change.references)
      leave_mapping(change);
    else if (change.kind == Change::kRemoved)
      end_mapping(change);
  }

  void items_mapped(events::Construct& construct, std::span<const events::Item> items) override {
    for (events::Item item : items) {
      if (construct.kind != Kind::kTarget || item.device != 0 ||
          !item.type.any(MapType::kKernelArgument))
        continue;
      item.host = Range::at(item.base);
      tell(construct.device, TENURE_DATA_NOT_FOUND, item, &construct);
    }
  }

  void operation_began(events::Operation& operation) override {
    const Kind kind = operation.construct->kind;
    check::promise_being_submitted() = promise_of(*operation.construct);
    if (kind == Kind::kRoutine && operation.work == Work::kFree) {
      tell(TENURE_DATA_RELEASED, operation, operation.from, {});
      tell(TENURE_DATA_FREED, operation, operation.from, {});
    } else if ((kind == Kind::kRoutine || operation.is_mapped) &&
               operation.work >= Work::kToDevice && operation.work <= Work::kFill) {
      const auto action = kind == Kind::kRoutine ? TENURE_DATA_COPIED
                          : kind == Kind::kUpdate || is_always_copied(operation)
                              ? TENURE_DATA_UPDATED
                              : TENURE_DATA_MOVED;
      tell(action, operation, operation.from, {MapType::kFrom});
      tell(action, operation, operation.to, {MapType::kTo});
    }
  }

  void operation_ended(events::Operation& operation) override {
    check::promise_being_submitted() = nullptr;
    if (operation.construct->kind == Kind::kRoutine && operation.work == Work::kAllocation &&
        operation.to.address != 0)
      tell(TENURE_DATA_ALLOCATED, operation, operation.to, {});
  }

 private:
  void begin_mapping(const events::MappingChange& change) {
    tell(change.device, TENURE_DATA_MAPPED, change.item, change.construct);
    const std::lock_guard lock(mutex_);
    leavers_[{change.device, change.item.device}] = {};
  }

  void leave_mapping(const events::MappingChange& change) {
    const auto* const promise = promise_of(*change.construct);
    const std::lock_guard lock(mutex_);
    // The item may be any part of the mapping.
    const auto next = leavers_.upper_bound({change.device, change.item.device});
    if (promise == nullptr || next == leavers_.begin())
      return;
    check::WorkSet& leavers = std::prev(next)->second;
    leavers.join((*promise)->after);
    leavers.add((*promise)->construct);
  }

  void end_mapping(const events::MappingChange& change) {
    std::unique_lock lock(mutex_);
    auto leavers = leavers_.extract({change.device, change.item.device});
    lock.unlock();
    if (change.construct == nullptr)
      return;
    if (const auto* const own = promise_of(*change.construct); own != nullptr && leavers) {
      leavers.mapped().join((*own)->after);
      const auto promise =
          std::make_shared<const check::Promise>((*own)->construct, std::move(leavers.mapped()));
      const auto* const usual = std::exchange(check::promise_being_submitted(), &promise);
      tell(change.device, TENURE_DATA_RELEASED, change.item, change.construct);
      check::promise_being_submitted() = usual;
    }
    tell(change.device, TENURE_DATA_UNMAPPED, change.item, change.construct);
  }

  const std::shared_ptr<const check::Promise>* promise_of(const events::Construct& construct) {
    const std::lock_guard lock(mutex_);
    const auto found = promises_.find(construct.id);
    return found != promises_.end() ? &found->second : nullptr;
  }

  /// Nothing, if `side` is the host's.
  void tell(tenure_data_action action, const events::Operation& operation,
            events::Operation::Place side, MapType type) const {
    const HostAddress host = operation.from.device == events::kHost ? operation.from.address
                             : operation.to.device == events::kHost ? operation.to.address
                                                                    : 0;
    if (side.device != events::kHost)
      tell(side.device, action,
           {operation.name, {host, host + operation.bytes}, 0, side.address, type},
           operation.construct);
  }

  void tell(int device, tenure_data_action action, const events::Item& item,
            const events::Construct* construct) const {
    const backend::Driver::NoteData note =
        notes_[static_cast<int>(devices.find(device)->plugin().description().target)];
    if (note == nullptr)
      return;
    const SourcePlace place = SourcePlace::of(construct != nullptr ? construct->source : nullptr);
    const std::string variable(expression_of(item.name));
    const std::string directive(construct != nullptr ? construct->name : "");
    const std::string file(place.file);
    const auto text_or_null = [](const std::string& text) {
      return text.empty() ? nullptr : text.c_str();
    };
    const auto clause = [&](uint64_t type, uint32_t bit) { return item.type.any(type) ? bit : 0; };
    const tenure_data_event event{.action = action,
                                  .clauses = clause(MapType::kTo, TENURE_CLAUSE_TO) |
                                             clause(MapType::kFrom, TENURE_CLAUSE_FROM) |
                                             clause(MapType::kImplicit, TENURE_CLAUSE_IMPLICIT),
                                  .device = item.device,
                                  .host = item.host.begin,
                                  .bytes = item.host.size(),
                                  .host_base = item.base,
                                  .variable = text_or_null(variable),
                                  .construct = text_or_null(directive),
                                  .file = text_or_null(file),
                                  .line = place.line,
                                  .column = place.column};
    note(&event);
  }

  std::mutex mutex_;
  /// By construct.
  std::map<uint64_t, std::shared_ptr<const check::Promise>> promises_;
  /// For each counted mapping, by its device and its address there: the constructs that have left
  /// it, and all that they follow. Whichever of them is last, the mapping ends after them all.
  std::map<std::pair<int, uint64_t>, check::WorkSet> leavers_;
  /// By Target.
  std::array<std::atomic<backend::Driver::NoteData>, std::size(kTargets)> notes_{};
};

}  // namespace

void listen_for_checker(Target target, const backend::Driver& driver) {
  if (const backend::Driver::NoteData note = driver.data_checker()) {
    static Immortal<CheckerInformant> informant;
    informant->add(target, note);
    events::subscribe(*informant);
  }
}

}  // namespace tenure::runtime
