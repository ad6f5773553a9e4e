// Attached pointers, and copies that leave them as they are on each side at every moment.

#include <cstring>

#include "common/base/backoff.h"
#include "common/os/environment.h"
#include "runtime/mapping/construct.h"

namespace tenure::runtime {
namespace {

using Stage = Mapping::Stage;

/// Longer copies pass through a buffer of this size, with a wait each time.
constexpr size_t kLargestPiece = size_t{1} << 20;

bool attaches_always(MapType type) {
  static const bool is_forced =
      env::flag("LIBOMPTARGET_TREAT_ATTACH_AUTO_AS_ALWAYS").value_or(false);
  return type.any(MapType::kPointerAndObject | MapType::kAlways) || is_forced;
}

/// Calls `visit(bytes, target)` for the part in `range` of each attached pointer, with the part of
/// its value on the device.
template <class Visit>
void for_each_pointer(Mapping& mapping, Range range, Visit visit) {
  if (!mapping.has_attachments.load(std::memory_order_relaxed))
    return;
  MappingTable::lock(mapping)->attachments->for_each(
      range, [&](HostAddress pointer, DeviceAddress target) {
        const Range part = Range{pointer, pointer + sizeof target}.clipped_to(range);
        visit(part, bytes_of(target).subspan(part.begin - pointer, part.size()));
      });
}

template <class Copy>
Status for_each_piece(Range range, Copy copy) {
  const auto buffer = std::make_unique_for_overwrite<std::byte[]>(kLargestPiece);
  for (HostAddress begin = range.begin; begin < range.end; begin += kLargestPiece)
    TENURE_TRY(copy(Range{begin, std::min(begin + kLargestPiece, range.end)}, buffer.get()));
  return {};
}

}  // namespace

/// A pointer is attached only if it is mapped itself. It gains no reference from that.
[[gnu::noinline]] Status Construct::plan_attachment(size_t index) {
  const Item item = items_[index];
  const bool is_bare = item.type.any(MapType::kAttach);
  const Range pointer{item.base, item.base + (is_bare ? item.range.size() : sizeof(void*))};

  Item holder(pointer.begin, pointer, {}, item.name, item.clause);
  holder.is_holder = true;
  {
    MappingTable::Locked found = table_.find(pointer);
    if (!found || found->is_leaving() || !found->host.contains(pointer))
      return {};
    holder.mapping = &*found;
    ++found->guarded.pins;
    holder.is_new = found->guarded.creator == this;
    holder.is_awaited =
        !holder.is_new && found->stage.load(std::memory_order_acquire) != Stage::kReady;
  }
  items_.push_back(holder);

  const std::optional<DeviceAddress> target = TENURE_TRY(counterpart_of_object(item));
  if (!target) {
    // It keeps its value, which the device may not have been sent.
    if (is_bare || !(holder.is_new || environment_.uses_host_memory()))
      return {};
  } else if (!attaches_always(item.type) && !holder.is_new && !holder.is_awaited) {
    const MappingTable::Locked pointee = table_.find(Range::at(item.range.begin));
    // If another thread is creating the pointee, that thread may not have attached it yet.
    if (!pointee || pointee->guarded.creator == nullptr)
      return {};
  }
  workspace_->attachments.push_back(
      {items_.size() - 1, target.value_or(DeviceAddress(item.object())), !target});
  return DataEnvironment::locate(*holder.mapping);
}

/// The copies that `always` asks for, then the attachments, which no copy may come after.
[[gnu::noinline]] Status Construct::write_to_mappings(bool awaited) {
  for (const Item& item : items_)
    if (item.type.all(MapType::kAlways | MapType::kTo) && item.mapping != nullptr && !item.is_new &&
        item.is_awaited == awaited && !item.range.empty())
      TENURE_TRY(
          copy_to_device(*item.mapping, item.range.clipped_to(item.mapping->host), item.name));

  // Other threads see a new mapping only once it is published, but an older one at once. They
  // wait for its pointers to be written, and so does this one for theirs.
  const auto is_in_older = [&](const Workspace::Attachment& attachment) {
    return items_[attachment.holder].is_awaited == awaited && !items_[attachment.holder].is_new;
  };
  bool must_wait = false;
  for (Workspace::Attachment& attachment : workspace_->attachments) {
    if (items_[attachment.holder].is_awaited == awaited)
      TENURE_TRY(attach(attachment));
    must_wait |= attachment.is_written && is_in_older(attachment);
  }
  if (must_wait)
    TENURE_TRY(work_.wait());
  for (const Workspace::Attachment& attachment : workspace_->attachments)
    if (attachment.is_written && is_in_older(attachment))
      --items_[attachment.holder].mapping->unwritten_pointers;
  for (const Workspace::Attachment& attachment : workspace_->attachments)
    for (Backoff backoff;
         is_in_older(attachment) && items_[attachment.holder].mapping->unwritten_pointers > 0;)
      backoff.pause();
  return {};
}

Status Construct::attach(Workspace::Attachment& attachment) {
  const Item& holder = items_[attachment.holder];
  Mapping& mapping = *holder.mapping;
  MappingTable::Locked locked = MappingTable::lock(mapping);
  if (!attachment.is_plain) {
    if (!mapping.attachments)
      mapping.attachments = std::make_unique<Attachments>();
    mapping.has_attachments.store(true, std::memory_order_relaxed);
    // A Fortran descriptor is written each time, since its bounds may have changed.
    if (!mapping.attachments->set(holder.range.begin, attachment.target) &&
        holder.range.size() == sizeof(void*))
      return {};
  }
  attachment.is_written = true;
  if (!holder.is_new)
    ++mapping.unwritten_pointers;
  locked.unlock();
  return write_pointer(mapping.translate(holder.range.begin), attachment.target, holder.range);
}

/// `original` is the host's pointer, or a Fortran descriptor that starts with one.
Status Construct::write_pointer(DeviceAddress where, DeviceAddress target, Range original) {
  std::byte* staged = workspace_->stage(original.size());
  std::memcpy(staged, &target, sizeof target);
  std::memcpy(staged + sizeof target, as_pointer(original.begin + sizeof target),
              original.size() - sizeof target);
  return work_.upload(where, Range::of(staged, original.size()));
}

Status Construct::upload_with_pointers(Mapping& mapping, Range range, const char* name) {
  return work_.upload(mapping.translate(range.begin), range, {name, true}, [&](Stream& stream) {
    const auto send = [&](Range piece, std::byte* staged) {
      std::memcpy(staged, as_pointer(piece.begin), piece.size());
      for_each_pointer(mapping, piece, [&](Range pointer, Bytes target) {
        std::memcpy(staged + (pointer.begin - piece.begin), target.data(), target.size());
      });
      return stream.upload(mapping.translate(piece.begin), {staged, piece.size()});
    };
    if (range.size() <= kLargestPiece)
      return send(range, workspace_->stage(range.size()));
    return for_each_piece(range, [&](Range piece, std::byte* buffer) {
      return send(piece, buffer).and_then([&] { return stream.synchronize(); });
    });
  });
}

Status Construct::download_without_pointers(Mapping& mapping, Range range, const char* name) {
  return work_.download(range, mapping.translate(range.begin), {name, true}, [&](Stream& stream) {
    const auto fetch = [&](Range piece, std::byte* staged) {
      return stream.download({staged, piece.size()}, mapping.translate(piece.begin));
    };
    if (range.size() <= kLargestPiece) {
      std::byte* staged = workspace_->stage(range.size());
      workspace_->landings.push_back({&mapping, range, staged});
      return fetch(range, staged);
    }
    return for_each_piece(range, [&](Range piece, std::byte* buffer) -> Status {
      TENURE_TRY(fetch(piece, buffer));
      TENURE_TRY(stream.synchronize());
      land({&mapping, piece, buffer});
      return {};
    });
  });
}

void Construct::land(const Workspace::Landing& landing) {
  HostAddress done = landing.host.begin;
  const auto copy_up_to = [&](HostAddress end) {
    if (end > done)
      std::memcpy(as_pointer(done), landing.staged + (done - landing.host.begin), end - done);
  };
  for_each_pointer(*landing.mapping, landing.host, [&](Range pointer, Bytes) {
    copy_up_to(pointer.begin);
    done = pointer.end;
  });
  copy_up_to(landing.host.end);
}

}  // namespace tenure::runtime
