#include "runtime/mapping/item.h"

namespace tenure::runtime {

void MapperComponents::expand(Mapper mapper, const Item& whole, std::vector<Item>& items) {
  MapperComponents components(items, whole.clause, whole.type);
  mapper(&components, as_pointer(whole.base), as_pointer(whole.range.begin), whole.range.size(),
         whole.type.bits, whole.name);
}

void MapperComponents::push(void* base, void* begin, int64_t size, MapType type, const char* name) {
  // OpenMP applies the clause's modifiers to every part, but clang passes on only its direction.
  if (!type.any(MapType::kAttach)) {
    type.bits |=
        whole_.bits & (MapType::kAlways | MapType::kDelete | MapType::kClose | MapType::kHold);
    if (size > 0)
      type.bits |= whole_.bits & MapType::kPresent;
  }
  items_.emplace_back(host_address(base), Range::of(begin, size), type, name, clause_);
}

}  // namespace tenure::runtime
