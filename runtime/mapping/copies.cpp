#include <cstring>

#include "runtime/mapping/steps.h"

namespace tenure::runtime {
namespace {

using events::Work;

/// Longer copies pass through a buffer of this size, with a wait each time.
constexpr size_t kLargestPiece = size_t{1} << 20;

/// Calls `visit(bytes, target)` for the part in `range` of each attached pointer, with the part of
/// its value on the device.
template <class Visit>
void for_each_pointer(Mapping& mapping, Range range, Visit visit) {
  if (mapping.has_attachments())
    MappingTable::lock(mapping)->for_each_attachment(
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

void land(const Workspace::Landing& landing) {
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

Status send_with_pointers(Workspace& workspace, Stream& stream, Mapping& mapping, Range range) {
  const auto send = [&](Range piece, std::byte* staged) {
    std::memcpy(staged, as_pointer(piece.begin), piece.size());
    for_each_pointer(mapping, piece, [&](Range pointer, Bytes target) {
      std::memcpy(staged + (pointer.begin - piece.begin), target.data(), target.size());
    });
    return stream.upload(mapping.translate(piece.begin), {staged, piece.size()});
  };
  if (range.size() <= kLargestPiece)
    return send(range, workspace.stage(range.size()));
  return for_each_piece(range, [&](Range piece, std::byte* buffer) {
    return send(piece, buffer).and_then([&] { return stream.synchronize(); });
  });
}

Status fetch_without_pointers(Workspace& workspace, Stream& stream, Mapping& mapping, Range range) {
  const auto fetch = [&](Range piece, std::byte* staged) {
    return stream.download({staged, piece.size()}, mapping.translate(piece.begin));
  };
  if (range.size() <= kLargestPiece) {
    std::byte* staged = workspace.stage(range.size());
    workspace.landings.push_back({&mapping, range, staged});
    return fetch(range, staged);
  }
  return for_each_piece(range, [&](Range piece, std::byte* buffer) -> Status {
    TENURE_TRY(fetch(piece, buffer));
    TENURE_TRY(stream.synchronize());
    land({&mapping, piece, buffer});
    return {};
  });
}

}  // namespace

Status copy_to_device(Execution& run, const Item& item) {
  Mapping& mapping = *item.mapping;
  const Range range = item.mapped_part();
  const DeviceAddress device = mapping.translate(range.begin);
  if (!mapping.has_attachments()) [[likely]]
    return run.work.upload(device, range, {item.name, true});
  return run.work.transfer(Work::kToDevice, range, device, {item.name, true}, [&](Stream& stream) {
    return send_with_pointers(*run.workspace, stream, mapping, range);
  });
}

[[gnu::flatten]] Status copy_to_host(Execution& run, const Item& item) {
  Mapping& mapping = *item.mapping;
  const Range range = item.mapped_part();
  if (item.fetched != nullptr) {
    land({&mapping, range, item.fetched});
    return {};
  }
  TENURE_TRY(DataEnvironment::locate(mapping));
  const DeviceAddress device = mapping.translate(range.begin);
  if (!mapping.has_attachments()) [[likely]]
    return run.work.download(range, device, {item.name, true});
  return run.work.transfer(Work::kFromDevice, range, device, {item.name, true},
                           [&](Stream& stream) {
                             return fetch_without_pointers(*run.workspace, stream, mapping, range);
                           });
}

Status write_pointer(Execution& run, DeviceAddress where, DeviceAddress target, Range original) {
  std::byte* staged = run.workspace->stage(original.size());
  std::memcpy(staged, as_pointer(original.begin), original.size());
  std::memcpy(staged, &target, sizeof target);
  return run.work.upload(where, Range::of(staged, original.size()));
}

Status fetch_ahead(Execution& run) {
  constexpr size_t kLargest = size_t{16} << 10;
  for (Item& item : run.items) {
    if (!item.moves(MapType::kFrom) || !(item.is_new() || item.type.any(MapType::kAlways)))
      continue;
    const Range range = item.mapped_part();
    if (range.size() > kLargest ||
        TENURE_TRY(run.work.device().is_beyond_host(as_pointer(range.begin))))
      continue;
    std::byte* const staged = run.workspace->stage(range.size());
    item.fetched = staged;
    const DeviceAddress device = item.mapping->translate(range.begin);
    TENURE_TRY(run.work.transfer(Work::kFromDevice, range, device, {}, [&](Stream& stream) {
      return stream.download({staged, range.size()}, device);
    }));
  }
  return {};
}

Status finish_copies(Execution& run) {
  TENURE_TRY(run.work.wait());
  for (const Workspace::Landing& landing : run.workspace->landings)
    land(landing);
  run.workspace->landings.clear();
  return {};
}

}  // namespace tenure::runtime
