#pragma once

#include "runtime/data_environment.h"
#include "runtime/queue.h"
#include "runtime/workspace.h"

namespace tenure::runtime {

/// One execution of a device construct, on the thread that met it. Call one public member, once; it
/// returns when the device has finished. After a failure the process must end, since other threads
/// may be waiting for what this one began.
///
/// Constructs on several threads may map the same data, and each sees the others' entry and exit as
/// a whole. None waits for another to fill a mapping before it has published its own, and none
/// waits for another at all once it has begun to remove mappings, so they cannot deadlock.
class Construct {
 public:
  Construct(DataEnvironment& environment, Workspace& workspace, const char* source,
            const Clauses& clauses)
      : environment_(environment),
        table_(environment.table()),
        workspace_(workspace),
        items_(workspace.items),
        source_(source),
        clauses_(clauses),
        queue_(environment.device()) {}

  Status enter_data();
  Status exit_data();
  Status update();
  /// A whole target region. The argument count of `shape` is set here.
  Status run(void* kernel, tgt_kernel_args& shape);

 private:
  int device_number() const { return environment_.device().number(); }

  // enter.cpp
  Status map_items();
  Status map_item(Item& item);
  Status join(Item& item, MappingTable::Locked found);
  Status fill(Item& item);
  [[gnu::cold]] void print_counts(const Item& item, std::string_view moment) const;
  Status pass_over(const Item& item);
  Status plan_attachment(size_t index);
  Status write_to_mappings(bool awaited);
  Status attach(const Workspace::Attachment& attachment);
  Status publish(bool is_urgent);
  Status publish_as_queued();
  Status await(Mapping& mapping);
  Status finish_filling();
  Result<std::optional<DeviceAddress>> counterpart_of_object(const Item& item);

  // exit.cpp
  Status copy_back_early();
  Status unmap_items();
  void drop_reference(Item& item, Mapping& mapping);
  Status copy_back();
  Status unpin_items();

  // transfer.cpp
  Status update_range(Range range, MapType type, const char* name);
  Status update_parts(const Item& whole);
  Status update_strided(const Item& item);
  Status copy_to_device(Mapping& mapping, Range range, const char* name);
  Status copy_to_host(Mapping& mapping, Range range, const char* name) {
    if (mapping.has_attachments.load(std::memory_order_relaxed))
      save_host_pointers(mapping, range);
    return queue_.to_host(range, mapping.translate(range.begin), name);
  }
  void save_host_pointers(Mapping& mapping, Range range);
  Status write_pointer(DeviceAddress where, DeviceAddress target, Range original);
  Status finish_copies();

  // launch.cpp
  Result<uint32_t> gather_arguments();
  Status place_private_arguments();
  Status initialise_private(uint32_t clause, std::byte* copy);
  Status translate_captures();

  DataEnvironment& environment_;
  MappingTable& table_;
  Workspace& workspace_;
  std::vector<Item>& items_;
  const char* const source_;
  const Clauses& clauses_;
  Queue queue_;

  bool has_created_ = false;
  /// Some mapping that it created is not yet Stage::kReady.
  bool is_filling_ = false;
  /// Follows the copies into the mappings that it created, if other threads might want those.
  Event arrival_;
};

/// The error for an item with the `present` modifier.
Failure fail_as_absent(const char* name, Range range);

}  // namespace tenure::runtime
