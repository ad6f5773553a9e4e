#include "common/os/environment.h"
#include "runtime/mapping/steps.h"

namespace tenure::runtime {
namespace {

using Attachment = Workspace::Attachment;

bool attaches_always(MapType type) {
  static const bool is_forced =
      env::flag("LIBOMPTARGET_TREAT_ATTACH_AUTO_AS_ALWAYS").value_or(false);
  return type.any(MapType::kPointerAndObject | MapType::kAlways) || is_forced;
}

/// A pointer is attached only if it has a copy itself. It gains no reference from that.
Status plan(Execution& run, const Item item) {
  MappingTable& table = run.environment.table();
  const bool is_bare = item.type.any(MapType::kAttach);
  const Range pointer{item.base, item.base + (is_bare ? item.range.size() : sizeof(void*))};
  MappingTable::Locked found = table.find(pointer);
  if (!found || found->is_leaving() || found->is_in_place() || !found->host().contains(pointer))
    return {};
  Item& holder = run.items.emplace_back(pointer.begin, pointer, MapType(), item.name, item.clause);
  holder.is_holder = true;
  holder.mapping = &*found;
  holder.standing = found->join(run.id());
  found.unlock();

  const std::optional<DeviceAddress> target = TENURE_TRY(counterpart_of_object(run, item));
  if (!target) {
    // It keeps its value, which the device may not have been sent.
    if (is_bare || !(holder.is_new() || run.environment.uses_host_memory()))
      return {};
  } else if (!attaches_always(item.type) && holder.standing == Mapping::Standing::kReady) {
    const MappingTable::Locked pointee = table.find(Range::at(item.range.begin));
    // If another thread is creating the pointee, that thread may not have attached it yet.
    if (!pointee || pointee->creator() == ConstructId::kNone)
      return {};
  }
  run.workspace->attachments.push_back(
      {run.items.size() - 1, target.value_or(DeviceAddress(item.object())), !target});
  return DataEnvironment::locate(*holder.mapping);
}

Status attach(Execution& run, Attachment& attachment) {
  const Item& holder = run.items[attachment.holder];
  MappingTable::Locked mapping = MappingTable::lock(*holder.mapping);
  // A Fortran descriptor is written each time, since its bounds may have changed.
  if (!attachment.is_plain && !mapping->attach(holder.range.begin, attachment.target) &&
      holder.range.size() == sizeof(void*))
    return {};
  // Other threads see a new mapping only once it is published, but an older one at once.
  attachment.is_on_its_way = !holder.is_new();
  if (attachment.is_on_its_way)
    mapping->begin_pointer_write();
  mapping.unlock();
  return write_pointer(run, mapping->translate(holder.range.begin), attachment.target,
                       holder.range);
}

}  // namespace

Status plan_attachments(Execution& run) {
  run.workspace->attachments.clear();
  for (size_t index = 0, count = run.items.size(); index < count; ++index)
    if (run.items[index].is_attaching())
      TENURE_TRY(plan(run, run.items[index]));
  return {};
}

Status attach_pointers(Execution& run, bool awaited) {
  std::vector<Attachment>& attachments = run.workspace->attachments;
  for (Attachment& attachment : attachments)
    if (run.items[attachment.holder].is_awaited() == awaited)
      TENURE_TRY(attach(run, attachment));

  // Others wait for this construct's pointers to arrive, and so does it for theirs.
  if (std::ranges::any_of(attachments, &Attachment::is_on_its_way))
    TENURE_TRY(run.work.wait());
  for (Attachment& attachment : attachments)
    if (std::exchange(attachment.is_on_its_way, false))
      run.items[attachment.holder].mapping->end_pointer_write();
  for (const Attachment& attachment : attachments)
    if (const Item& holder = run.items[attachment.holder]; holder.is_awaited() == awaited)
      holder.mapping->await_pointers();
  return {};
}

}  // namespace tenure::runtime
