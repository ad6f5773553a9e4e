#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "common/base/backoff.h"
#include "common/base/error.h"
#include "common/base/map_type.h"
#include "common/base/per_thread.h"
#include "common/device/event_pool.h"

namespace tenure::runtime {

class DeclaredVariable;
struct Zone;

/// Tells apart the constructs that are running.
enum class ConstructId : uintptr_t { kNone, kRuntimeItself };

/// What made a mapping: see source_text.h. While the construct runs, both lie in its library.
struct Origin {
  const char* name = nullptr;
  const char* construct = nullptr;
};

/// Host storage and its counterpart on one device. It moves along two lines at once.
///
/// Its life. The table lists it, and has a lock for it. Whoever uses it without that lock holds a
/// pin, and the unpin() that answers true hands over the duty to destroy it.
///
///     create()          evict(), or the last          the table's             the last
///     ------> present -- drop_reference() --> leaving -- unlist() --> unlisted -- unpin() --> gone
///
/// One that is leaving counts as absent, though its storage cannot be mapped anew until it is
/// unlisted. Only the creator moves its filling on, and other constructs await_fill():
///
///     create()
///     -------> filling -- announce_fill() --> queued -- finish_fill() --> ready
///                 `-------------------------------------^
class alignas(kCacheLine) Mapping {
 public:
  enum class Kind : uint8_t {
    kCopy,
    kInPlace,  ///< Under unified memory: the host's storage is its own counterpart.
    // These two are ready from the start, and no count of references ends them.
    kDeclared,
    kAssociated,
  };

  /// How a construct finds a mapping.
  enum class Standing : uint8_t {
    kReady,
    kNew,      ///< This construct created it.
    kAwaited,  ///< Another is still filling it.
  };

  /// Begins a new life of this record, before the table lists it. A creator holds a pin.
  void create(Kind kind, Range host, HostAddress base, Origin origin = {},
              ConstructId creator = ConstructId::kNone, DeclaredVariable* variable = nullptr) {
    const bool has_creator = creator != ConstructId::kNone;
    host_ = host;
    device_.store(DeviceAddress(), std::memory_order_relaxed);
    remover_.store(ConstructId::kNone, std::memory_order_relaxed);
    fill_.store(has_creator ? Fill::kFilling : Fill::kReady, std::memory_order_relaxed);
    kind_ = kind;
    guarded_ = {.pins = has_creator ? 1U : 0U, .creator = creator, .origin = origin};
    base_ = base;
    variable_ = variable;
    if (has_attachments()) [[unlikely]]
      clear_attachments();
  }

  // These need a pin or the lock.

  Kind kind() const { return kind_; }
  bool is_in_place() const { return kind_ == Kind::kInPlace; }
  bool is_counted() const { return kind_ <= Kind::kInPlace; }
  Range host() const { return host_; }
  /// The array or structure that host() is a section of. Pointers between the two match as well.
  HostAddress base() const { return base_; }
  /// Null unless it is declared.
  DeclaredVariable* variable() const { return variable_; }

  /// The counterpart of `host().begin`. It is null until the creator has allocated it, or until
  /// somebody needs a declared variable's.
  DeviceAddress device() const { return device_.load(std::memory_order_acquire); }
  bool is_located() const { return device() != DeviceAddress(); }
  void locate_at(DeviceAddress address) { device_.store(address, std::memory_order_release); }
  /// The counterpart of `address`, which need not lie within host().
  DeviceAddress translate(HostAddress address) const { return device() + (address - host_.begin); }

  bool is_leaving() const { return !is_removed_by(ConstructId::kNone); }
  bool is_removed_by(ConstructId who) const {
    return remover_.load(std::memory_order_relaxed) == who;
  }

  bool is_filled() const { return fill_.load(std::memory_order_acquire) == Fill::kReady; }
  /// The creator has queued all its copies, and `arrival` follows them.
  void announce_fill(Event& arrival);
  /// The copies are done. Once this returns, nobody looks at the event any more.
  void finish_fill();
  /// Waits until the copies are queued. Unless they are done, it calls `follow(Event&)`.
  template <class Follow>
  Status await_fill(Follow follow) {
    for (Backoff backoff; fill_.load(std::memory_order_acquire) == Fill::kFilling;)
      backoff.pause();
    // Sequentially consistent, like finish_fill(): one of the two sees the other's write.
    ++arrival_readers_;
    Status followed = fill_ == Fill::kQueued ? follow(*arrival_) : Status();
    --arrival_readers_;
    return followed;
  }

  bool has_attachments() const { return has_attachments_.load(std::memory_order_relaxed); }
  /// A pointer counts as attached before it has reached the device. Between these two calls it is
  /// on its way, and other constructs that attach one here await_pointers().
  void begin_pointer_write() { ++unwritten_pointers_; }
  void end_pointer_write() { --unwritten_pointers_; }
  void await_pointers() const;

  // These need the lock.

  void pin() { ++guarded_.pins; }
  [[nodiscard]] bool unpin() { return --guarded_.pins == 0 && !guarded_.is_listed; }
  bool has_other_pins() const { return guarded_.pins > 1; }
  /// Pins it for the entry of a construct.
  Standing join(ConstructId who) {
    pin();
    if (guarded_.creator == who)
      return Standing::kNew;
    guarded_.is_shared = true;
    return is_filled() ? Standing::kReady : Standing::kAwaited;
  }
  /// Whether any construct but its creator has joined it.
  bool is_shared() const { return guarded_.is_shared; }

  /// None once the creator has let go.
  ConstructId creator() const { return guarded_.creator; }
  Origin origin() const { return guarded_.origin; }
  /// The texts of `lasting` must outlive the creator's library.
  void outlive_creator(Origin lasting) {
    guarded_.creator = ConstructId::kNone;
    guarded_.origin = lasting;
  }

  /// Unset unless it is counted.
  std::optional<uint64_t> references() const {
    return is_counted() ? std::optional(guarded_.references) : std::nullopt;
  }
  /// References with ompx_hold, which `delete` leaves alone.
  uint32_t holds() const { return guarded_.holds; }
  void add_reference(MapType type) {
    type.any(MapType::kHold) ? ++guarded_.holds : ++guarded_.references;
  }
  /// An item with `delete` may have none of its own. If none is left, `who` is to remove it.
  void drop_reference(MapType type, bool has_own, ConstructId who) {
    if (type.any(MapType::kHold))
      guarded_.holds -= static_cast<uint32_t>(guarded_.holds > 0 && has_own);
    else if (guarded_.references > 0)
      guarded_.references = type.any(MapType::kDelete) ? 0 : guarded_.references - 1;
    if (references() == 0 && holds() == 0 && !is_leaving())
      remover_.store(who, std::memory_order_relaxed);
  }
  /// Pins it for the runtime to remove, whatever its references.
  void evict() {
    pin();
    remover_.store(ConstructId::kRuntimeItself, std::memory_order_relaxed);
  }

  /// Notes that the device's copy of the pointer at `pointer` leads to `target`. It answers false
  /// if that was so already.
  bool attach(HostAddress pointer, DeviceAddress target);
  /// Calls `visit(pointer, target)` for each attached pointer that lies in `range`, even partly.
  template <class Visit>
  void for_each_attachment(Range range, Visit visit) const {
    for (auto it = attachments_->targets.upper_bound(range.begin - sizeof(void*));
         it != attachments_->targets.end() && it->first < range.end; ++it)
      visit(it->first, it->second);
  }

 private:
  friend class MappingTable;

  enum class Fill : uint8_t { kFilling, kQueued, kReady };

  struct Guarded {
    uint64_t references = 0;
    uint32_t holds = 0;
    uint32_t pins = 0;
    ConstructId creator = ConstructId::kNone;
    bool is_shared = false;
    bool is_listed = true;
    Origin origin;
  };

  struct Attachments {
    std::map<HostAddress, DeviceAddress> targets;
    /// From the record's earlier lives, so that a warm region allocates none.
    std::vector<decltype(targets)::node_type> spare_nodes;
  };

  void clear_attachments();

  Range host_;
  std::atomic<DeviceAddress> device_ = DeviceAddress();
  /// It is set once, under the lock.
  std::atomic<ConstructId> remover_ = ConstructId::kNone;
  std::atomic<Fill> fill_ = Fill::kReady;
  Kind kind_ = Kind::kCopy;
  std::atomic<bool> has_attachments_ = false;
  std::atomic<uint32_t> arrival_readers_ = 0;
  std::atomic<uint32_t> unwritten_pointers_ = 0;
  Guarded guarded_;
  /// Whose lock guards it.
  Zone* zone_ = nullptr;
  HostAddress base_ = 0;
  DeclaredVariable* variable_ = nullptr;
  Event* arrival_ = nullptr;
  std::unique_ptr<Attachments> attachments_;
};

/// "'a[0:n]' (800 bytes at 0x7ffc1230), which was mapped at a.c:3". The mapping must be locked.
std::string describe(const Mapping& mapping);

}  // namespace tenure::runtime
