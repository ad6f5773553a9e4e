#pragma once

#include <cstring>
#include <vector>

#include "runtime/compiler_abi.h"
#include "runtime/table/mapping.h"

namespace tenure::runtime {

/// One range that a construct maps: a list item, or a part of one that its mapper named.
struct Item {
  Item(HostAddress base, Range range, MapType type, const char* name, uint32_t clause)
      : base(base), range(range), type(type), name(name), clause(clause) {}
  Item(const Clauses& clauses, uint32_t clause)
      : Item(host_address(clauses.bases[clause]),
             Range::of(clauses.begins[clause], clauses.sizes[clause]), clauses.type(clause),
             clauses.name(clause), clause) {}

  /// Whether its base is a pointer to attach.
  bool is_attaching() const { return type.any(MapType::kPointerAndObject | MapType::kAttach); }
  /// The array or structure that the range is a section of.
  HostAddress object() const {
    HostAddress object = base;
    // The pointer may lie in a packed structure.
    if (is_attaching())
      std::memcpy(&object, as_pointer(base), sizeof object);
    return object;
  }

  /// Members share the reference that their structure takes.
  bool takes_reference() const {
    return !type.any(MapType::kMemberOf) || type.any(MapType::kPointerAndObject);
  }

  /// Whether it may use a mapping that it overlaps. An implicit map settles for what is there.
  bool fits(const Mapping& found) const {
    return type.any(MapType::kImplicit) || range.empty() || found.host().contains(range);
  }
  /// Whether it has that direction, and a copy on the device to move bytes to or from.
  bool moves(uint64_t direction) const {
    return mapping != nullptr && type.any(direction) && !range.empty() && !mapping->is_in_place();
  }
  Range mapped_part() const { return range.clipped_to(mapping->host()); }
  bool is_new() const { return standing == Mapping::Standing::kNew; }
  bool is_awaited() const { return standing == Mapping::Standing::kAwaited; }

  HostAddress base;
  Range range;
  MapType type;
  const char* name;
  /// The index of its list item.
  uint32_t clause;

  // What the construct has done with it so far.
  Mapping* mapping = nullptr;  ///< Pinned.
  /// What was fetched ahead, in case this construct ends the mapping.
  const std::byte* fetched = nullptr;
  /// It is no list item, and only pins the mapping around a pointer.
  bool is_holder = false;
  bool is_referenced = false;
  bool is_creator = false;  ///< This very item created the mapping.
  Mapping::Standing standing = Mapping::Standing::kReady;
};

/// The handle that a mapper function gets.
class MapperComponents {
 public:
  /// Adds the parts of `whole` to `items`.
  static void expand(Mapper mapper, const Item& whole, std::vector<Item>& items);

  size_t size() const { return items_.size() - first_; }
  void push(void* base, void* begin, int64_t size, MapType type, const char* name);

 private:
  MapperComponents(std::vector<Item>& items, uint32_t clause, MapType whole)
      : items_(items), first_(items.size()), clause_(clause), whole_(whole) {}

  std::vector<Item>& items_;
  const size_t first_;
  const uint32_t clause_;
  const MapType whole_;
};

}  // namespace tenure::runtime
