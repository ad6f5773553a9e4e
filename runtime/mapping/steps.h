// The steps of which Construct makes each kind of construct, by the file that has them. All need a
// visit to the plugin.

#pragma once

#include "runtime/mapping/execution.h"

namespace tenure::runtime {

// item.cpp: what the construct names.

/// Lists what the clauses map, which leaves out private and literal ones.
Status list_items(Execution& run);
/// The device's counterpart of the array or structure that `item` is a section of.
Result<std::optional<DeviceAddress>> counterpart_of_object(Execution& run, const Item& item);
/// For an item that has no mapping, and gets none: fails if it must be present.
Status pass_over_absent(Execution& run, const Item& item);
/// The errors for an item with the `present` modifier, and for one that ends before it begins.
Failure fail_as_absent(const Item& item);
Failure fail_as_negative(const Item& item);

// entry.cpp: finding or creating mappings, filling them, and letting other threads in.

Status map_items(Execution& run);
/// Orders the construct's later work behind the copies of the thread that created `mapping`.
Status await_fill(Execution& run, Mapping& mapping);
/// Waits for the device, and makes ready what map_items() created.
Status finish_filling(Execution& run);

// attach.cpp: pointers within mappings that are to lead to device memory.

/// Pins the mapping around each such pointer, with an item of its own.
Status plan_attachments(Execution& run);
/// Writes the pointers in the mappings that were awaited, or in the others.
Status attach_pointers(Execution& run, bool awaited);

// copies.cpp: copies that leave attached pointers as they are, on each side and at every moment.

/// These two copy the part of the item that lies in its mapping.
Status copy_to_device(Execution& run, const Item& item);
Status copy_to_host(Execution& run, const Item& item);
/// `original` is the host's pointer, or a Fortran descriptor that starts with one.
Status write_pointer(Execution& run, DeviceAddress where, DeviceAddress target, Range original);
/// Queues small copies behind the kernel, which saves a wait. Whether the region will end a mapping
/// is not known until the kernel has finished, so they stop short of the program's memory.
Status fetch_ahead(Execution& run);
/// Waits for the device, and puts what copy_to_host() fetched in its place.
Status finish_copies(Execution& run);

// arguments.cpp: a kernel's arguments, private copies among them.

Result<std::span<uint64_t>> gather_arguments(Execution& run);

// exit.cpp: dropping references, copying back and removing mappings.

/// For `exit data`: finds and pins what is mapped.
Status find_items(Execution& run);
/// No kernel of this construct may be left.
Status unmap_items(Execution& run);
/// No work of this construct may be left.
Status unpin_items(Execution& run);

// update.cpp: `target update`.

Status update_items(Execution& run);

// narration.cpp and host_blocks.cpp: only for a construct that has an observation.

using Change = events::MappingChange::Kind;
/// For joining and leaving, the item's mapping must be locked.
void tell_of_change(Execution& run, Change change, const Item& item);
void tell_of_items(Execution& run);
/// If checks are on and the item overruns its variable or its block of the heap, reports that and
/// cuts it to the part inside. To copy the rest would wreck the run.
void cut_to_host_block(const Request& request, Item& item);

}  // namespace tenure::runtime
