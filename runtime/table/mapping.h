#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <vector>

#include "common/base/error.h"
#include "common/base/per_thread.h"
#include "common/device/types.h"

namespace tenure {

class Event;

}  // namespace tenure

namespace tenure::runtime {

/// One image's copy of a `declare target` variable. The image is loaded only once somebody needs
/// the address. Thread-safe.
class DeclaredVariable {
 public:
  virtual Result<DeviceAddress> locate() = 0;
  /// Whether a kernel or a copy may have changed it.
  virtual bool may_have_changed() const = 0;
  /// Another image has a copy of the same variable.
  virtual void note_shared() = 0;
  /// In the form of a list item's name.
  virtual const char* label() const = 0;

 protected:
  ~DeclaredVariable() = default;
};

/// What made a mapping: see source_text.h. While the construct runs, both lie in its library.
struct Origin {
  const char* name = nullptr;
  const char* construct = nullptr;
};

struct Zone;

/// The pointers within one mapping whose device copies point to device memory.
class Attachments {
 public:
  /// False if the pointer was attached to `target` already.
  bool set(HostAddress pointer, DeviceAddress target);

  /// Calls `visit(pointer, target)` for each pointer that lies in `range`, even partly.
  template <class Visit>
  void for_each(Range range, Visit visit) const {
    for (auto it = targets_.upper_bound(range.begin - sizeof(void*));
         it != targets_.end() && it->first < range.end; ++it)
      visit(it->first, it->second);
  }

  /// Keeps a few nodes, so that the next mapping to use this record allocates none.
  void clear();

 private:
  using Targets = std::map<HostAddress, DeviceAddress>;

  Targets targets_;
  std::vector<Targets::node_type> spare_;
};

/// Host storage and its counterpart on one device.
///
/// It is listed in a MappingTable, whose lock for it guards the members below `Guarded`. Whoever
/// uses it without that lock holds a pin, and the last pin of an unlisted mapping frees it.
struct alignas(kCacheLine) Mapping {
  /// How far the device's copy is from being usable by threads other than its creator.
  enum class Stage : uint8_t {
    kFilling,  ///< The creator has not issued all its copies yet.
    kQueued,   ///< They are issued, and `arrival` follows them.
    kReady,
  };

  /// Reference counts can end no mapping but a counted one.
  enum class Kind : uint8_t { kCounted, kDeclared, kAssociated };

  struct Guarded {
    uint64_t references = 0;
    uint32_t holds = 0;  ///< References with ompx_hold, which `delete` leaves alone.
    uint32_t pins = 0;
    /// The construct that created it, while that runs.
    const void* creator = nullptr;
    bool is_shared = false;  ///< Another construct has used it since.
    bool is_listed = true;
    Origin origin;
  };

  /// The counterpart of `address`, which need not lie within `host`. `device` must be known.
  DeviceAddress translate(HostAddress address) const {
    return device.load(std::memory_order_relaxed) + (address - host.begin);
  }

  ~Mapping();

  /// Makes the record as good as new, but keeps the memory for attachments.
  void reset(Range storage, HostAddress object, Kind new_kind) {
    host = storage;
    device.store(DeviceAddress(), std::memory_order_relaxed);
    remover.store(nullptr, std::memory_order_relaxed);
    stage.store(new_kind == Kind::kCounted ? Stage::kFilling : Stage::kReady,
                std::memory_order_relaxed);
    kind = new_kind;
    guarded = {};
    base = object;
    variable = nullptr;
    if (has_attachments.load(std::memory_order_relaxed)) {
      attachments->clear();
      has_attachments.store(false, std::memory_order_relaxed);
    }
  }

  bool is_leaving() const { return remover.load(std::memory_order_relaxed) != nullptr; }
  bool is_removed_by(const void* who) const {
    return remover.load(std::memory_order_relaxed) == who;
  }

  Range host;
  /// The counterpart of `host.begin`. Null until it is allocated, or located by `variable`.
  std::atomic<DeviceAddress> device = DeviceAddress();
  /// Who is going to unlist it. Set once, under the lock; from then on it counts as absent.
  std::atomic<const void*> remover = nullptr;
  std::atomic<Stage> stage = Stage::kReady;
  Kind kind = Kind::kCounted;
  std::atomic<bool> has_attachments = false;
  /// Threads that may be reading `arrival`. Its creator keeps the event until there are none.
  std::atomic<uint32_t> arrival_readers = 0;

  /// Pointers that count as attached, though a thread has yet to write them to the device.
  std::atomic<uint32_t> unwritten_pointers = 0;

  Guarded guarded;
  /// The table's own: whose lock guards it.
  Zone* zone = nullptr;

  /// The array or structure that `host` is a section of. Pointers between the two match as well.
  HostAddress base = 0;
  /// Guarded too. Of several images' copies, the one that holds the value.
  DeclaredVariable* variable = nullptr;
  Event* arrival = nullptr;
  /// Guarded too.
  std::unique_ptr<Attachments> attachments;
  /// Null unless it is in a MappingPool.
  std::unique_ptr<Mapping> next_spare;
};

/// Records that one thread has finished with, so that a warm region allocates none.
class MappingPool {
 public:
  /// A record with no device address and no references.
  std::unique_ptr<Mapping> take(Range host, HostAddress base, Mapping::Kind kind) {
    if (spare_ == nullptr) [[unlikely]]
      add_one();
    std::unique_ptr<Mapping> mapping;
    mapping.swap(spare_);
    spare_.swap(mapping->next_spare);
    --count_;
    mapping->reset(host, base, kind);
    return mapping;
  }

  void give(std::unique_ptr<Mapping> mapping) {
    if (count_ == kMostSpareMappings) [[unlikely]]
      return;
    ++count_;
    mapping->next_spare.swap(spare_);
    spare_.swap(mapping);
  }

 private:
  static constexpr size_t kMostSpareMappings = 1024;

  [[gnu::cold]] void add_one();

  std::unique_ptr<Mapping> spare_;
  size_t count_ = 0;
};

}  // namespace tenure::runtime
