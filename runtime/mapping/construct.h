#pragma once

#include "runtime/device_work.h"
#include "runtime/mapping/request.h"
#include "runtime/mapping/workspace.h"
#include "runtime/table/data_environment.h"

namespace tenure::runtime {

/// One execution of a device construct: begin() queues its work, and conclude() waits for that and
/// does the rest. Both need a visit to the plugin, and may run on different threads. After a
/// failure the process must end, since other threads may be waiting for what this one began.
///
/// Constructs on several threads may map the same data, and each sees the others' entry and exit as
/// a whole. None waits for another to fill a mapping before it has published its own, and none
/// waits for another at all once it has begun to remove mappings, so they cannot deadlock. Nor does
/// any wait for what another leaves between begin() and conclude().
class Construct {
 public:
  /// `request` must outlive it.
  Construct(DataEnvironment& environment, Device& device, const Request& request)
      : environment_(environment),
        table_(environment.table()),
        request_(request),
        clauses_(request.clauses),
        items_(workspace_->items),
        observation_(events::is_heard() ? observe() : nullptr),
        work_(device, environment.number(), observation_ ? &observation_->construct() : nullptr) {}

  Status begin() {
    switch (request_.kind) {
      case Request::Kind::kTarget: return begin_region();
      case Request::Kind::kEnterData: return enter_data();
      case Request::Kind::kExitData: return exit_data();
      default: return update();
    }
  }
  /// Whether conclude() would find the queued work done.
  Result<bool> is_done() { return work_.is_done(); }
  /// It is about to let go of its thread.
  void note_deferred();
  Status conclude() {
    if (!items_.empty() || !work_.is_idle() || !workspace_->private_memory.empty()) {
      const Active active(*this);
      TENURE_TRY(conclude_work());
    }
    if (observation_) [[unlikely]]
      observation_->end();
    return {};
  }

  /// For a fault at `address`: the error, if it lies in data that a construct copies. Drivers copy
  /// on threads of their own, but others' constructs may end meanwhile, so only a fatal fault looks
  /// there.
  static std::optional<std::string> explain_fault(HostAddress address, bool is_fatal);

 private:
  /// Makes a construct the one that explain_fault() looks at.
  class Active {
   public:
    explicit Active(const Construct& construct)
        : outer_(std::exchange(active_, &construct)), published_(all_active_.mine()) {
      published_.store(&construct, std::memory_order_release);
    }
    Active(const Active&) = delete;
    ~Active() {
      active_ = outer_;
      published_.store(nullptr, std::memory_order_relaxed);
    }

   private:
    const Construct* outer_;
    std::atomic<const Construct*>& published_;
  };
  using Change = events::MappingChange::Kind;

  // enter.cpp
  Status enter_data();
  Status map_items();
  Status map_item(Item& item);
  Status join(Item& item, MappingTable::Locked found);
  Status fill(Item& item);
  Status pass_over(const Item& item);
  Status publish(bool is_urgent);
  Status publish_as_queued();
  Status await(Mapping& mapping);
  Status finish_filling();
  Result<std::optional<DeviceAddress>> counterpart_of_object(const Item& item);

  // pointers.cpp
  Status plan_attachment(size_t index);
  Status write_to_mappings(bool awaited);
  Status attach(Workspace::Attachment& attachment);
  Status write_pointer(DeviceAddress where, DeviceAddress target, Range original);
  Status upload_with_pointers(Mapping& mapping, Range range, const char* name);
  Status download_without_pointers(Mapping& mapping, Range range, const char* name);
  static void land(const Workspace::Landing& landing);

  Status copy_to_device(Mapping& mapping, Range range, const char* name) {
    if (mapping.has_attachments.load(std::memory_order_relaxed)) [[unlikely]]
      return upload_with_pointers(mapping, range, name);
    return work_.upload(mapping.translate(range.begin), range, {name, true});
  }
  Status copy_to_host(Mapping& mapping, Range range, const char* name) {
    if (mapping.has_attachments.load(std::memory_order_relaxed)) [[unlikely]]
      return download_without_pointers(mapping, range, name);
    return work_.download(range, mapping.translate(range.begin), {name, true});
  }

  // exit.cpp
  Status exit_data();
  Status conclude_work();
  Status fetch_ahead();
  Status unmap_items();
  void drop_reference(Item& item, Mapping& mapping);
  void let_go_as_creator(Mapping& mapping);
  Status copy_back();
  Status finish_copies();
  Status unpin_items();

  // update.cpp
  Status update();
  Status check_updates() const;
  Status update_strided(uint32_t clause);
  Status update_parts(const Item& whole);
  Status update_range(Range range, MapType type, const char* name);

  // launch.cpp
  Status begin_region();
  Result<uint32_t> gather_arguments();
  Status place_private_arguments();
  Status initialise_private(uint32_t clause, std::byte* copy);
  Status translate_captures();

  // host_blocks.cpp
  /// If checks are on and `range` overruns its block of the heap, reports that and answers with the
  /// part inside. To copy the rest would wreck the heap, and the run with it.
  [[gnu::cold]] Range cut_to_host_block(Range range, const char* name) const;
  void list_own_items() {
    list_items(clauses_, items_);
    if (observation_) [[unlikely]]
      for (Item& item : items_)
        if (!item.type.any(MapType::kAttach))
          item.range = cut_to_host_block(item.range, item.name);
  }

  // notifications.cpp
  [[gnu::cold]] std::unique_ptr<Observation> observe() const;
  [[gnu::cold]] events::MappingChange describe_change(Change change, const Item& item) const;
  [[gnu::cold]] void tell(Change change, const Item& item) const;
  [[gnu::cold]] void tell_of_items();
  [[gnu::cold]] std::optional<std::string> explain_own_fault(HostAddress address) const;

  [[gnu::tls_model("initial-exec")]] static inline constinit thread_local const Construct* active_ =
      nullptr;
  static inline constinit PerThread<std::atomic<const Construct*>> all_active_;

  DataEnvironment& environment_;
  MappingTable& table_;
  const Request& request_;
  const Clauses& clauses_;
  const BorrowedWorkspace workspace_;
  std::vector<Item>& items_;
  /// Null unless someone listens.
  const std::unique_ptr<Observation> observation_;
  DeviceWork work_;

  bool has_created_ = false;
  /// Some mapping that it created is not yet Stage::kReady.
  bool is_filling_ = false;
  /// Follows the copies into the mappings that it created, for other threads that want those.
  Event* arrival_ = nullptr;
};

/// The errors for an item with the `present` modifier, and for one that ends before it begins.
Failure fail_as_absent(const char* name, Range range);
Failure fail_as_negative(const char* name, Range range);

}  // namespace tenure::runtime
