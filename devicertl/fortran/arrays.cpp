// Assignment, allocation and the questions about arrays that flang does not write out.

#include "descriptor.h"

using namespace tenure;
using namespace tenure::fortran;

namespace {

void require_plain(const Descriptor& array, const char* file, i32 line) {
  if (array.has_allocatable_components())
    crash("a kernel cannot copy or free a derived type that has allocatable components", file,
          line);
}

/// A shorter string is padded.
void copy_element(char* to, u64 room, const char* from, u64 bytes) {
  if (room == bytes && (bytes | reinterpret_cast<u64>(to) | reinterpret_cast<u64>(from)) % 4 == 0) {
    for (u64 word = 0; word < bytes / 4; ++word)
      reinterpret_cast<u32*>(to)[word] = reinterpret_cast<const u32*>(from)[word];
    return;
  }
  for (u64 at = 0; at < room; ++at)
    to[at] = at < bytes ? from[at] : ' ';
}

void copy_elements(const Descriptor& to, const Descriptor& from) {
  for (u64 index = 0, count = to.count(); index < count; ++index)
    copy_element(to.element(index), to.element_bytes, from.element(index), from.element_bytes);
}

struct Span {
  explicit Span(const Descriptor& array) : begin(array.base), end(begin + array.element_bytes) {
    for (u32 d = 0; d < array.rank; ++d) {
      const i64 reach = (array.dimensions[d].extent - 1) * array.dimensions[d].byte_stride;
      (reach < 0 ? begin : end) += reach;
    }
  }
  bool overlaps(Span other) const { return begin < other.end && other.begin < end; }

  char* begin;
  char* end;
};

void copy_through_heap(const Descriptor& to, const Descriptor& from, const char* file, i32 line) {
  const u64 count = to.count();
  const u64 bytes = from.element_bytes;
  char* const copy = static_cast<char*>(malloc(max<u64>(count * bytes, 1)));
  if (copy == nullptr)
    crash(kHeapIsFull, file, line);
  for (u64 index = 0; index < count; ++index)
    copy_element(copy + index * bytes, bytes, from.element(index), bytes);
  for (u64 index = 0; index < count; ++index)
    copy_element(to.element(index), to.element_bytes, copy + index * bytes, bytes);
  free(copy);
}

bool have_one_shape(const Descriptor& one, const Descriptor& other) {
  for (u32 d = 0; d < other.rank; ++d)
    if (max<i64>(one.dimensions[d].extent, 0) != max<i64>(other.dimensions[d].extent, 0))
      return false;
  return true;
}

enum class Length { kFromValue, kKept };

[[gnu::noinline]] void assign(Descriptor& to, const Descriptor& from, Length length,
                              const char* file, i32 line) {
  require_plain(from, file, line);
  const u64 bytes = length == Length::kKept ? to.element_bytes : from.element_bytes;
  if (to.attribute == Descriptor::kAllocatable &&
      (to.base == nullptr || to.element_bytes != bytes || !have_one_shape(to, from))) {
    if (to.base == nullptr && to.rank != from.rank)
      crash("a scalar is assigned to an array that is not allocated", file, line);
    // The value may be a part of the old storage.
    char* const old = to.base;
    to.element_bytes = bytes;
    for (u32 d = 0; d < from.rank; ++d)
      to.dimensions[d] = from.dimensions[d];
    to.allocate_or_crash(file, line);
    copy_elements(to, from);
    return free(old);
  }
  if (!have_one_shape(to, from))
    crash("the two sides of an assignment have different shapes", file, line);
  if (to.count() != 0 && Span(to).overlaps(Span(from)))
    copy_through_heap(to, from, file, line);
  else
    copy_elements(to, from);
}

/// `code` is for STAT=, if the statement has it.
i32 refuse(i32 code, const char* reason, bool has_stat, const char* file, i32 line) {
  if (!has_stat)
    crash(reason, file, line);
  return code;
}

}  // namespace

TENURE_ENTRY void TENURE_FORTRAN(Assign)(Descriptor& to, const Descriptor& from, const char* file,
                                         i32 line) {
  assign(to, from, Length::kFromValue, file, line);
}
TENURE_ENTRY void TENURE_FORTRAN(AssignTemporary)(Descriptor& to, const Descriptor& from,
                                                  const char* file, i32 line) {
  assign(to, from, Length::kFromValue, file, line);
}
TENURE_ENTRY void TENURE_FORTRAN(AssignExplicitLengthCharacter)(Descriptor& to,
                                                                const Descriptor& from,
                                                                const char* file, i32 line) {
  assign(to, from, Length::kKept, file, line);
}

// A procedure that wants a contiguous array is given a copy of one that is not.

TENURE_ENTRY bool TENURE_FORTRAN(IsContiguous)(const Descriptor& array) {
  i64 stride = array.element_bytes;
  for (u32 d = 0; d < array.rank; stride *= array.dimensions[d++].extent)
    if (array.dimensions[d].extent > 1 && array.dimensions[d].byte_stride != stride)
      return array.count() == 0;
  return true;
}
TENURE_ENTRY void TENURE_FORTRAN(CopyInAssign)(Descriptor& copy, const Descriptor& array,
                                               const char* file, i32 line) {
  copy.describe_like(array);
  copy.allocate_or_crash(file, line);
  copy_elements(copy, array);
}
TENURE_ENTRY void TENURE_FORTRAN(CopyOutAssign)(Descriptor* array, Descriptor& copy, const char*,
                                                i32) {
  if (array != nullptr)
    copy_elements(*array, copy);
  copy.deallocate();
}

TENURE_ENTRY void TENURE_FORTRAN(AllocatableSetBounds)(Descriptor& array, i32 dimension, i64 lower,
                                                       i64 upper) {
  if (array.base == nullptr)
    array.dimensions[dimension] = {lower <= upper ? lower : 1, max<i64>(upper - lower + 1, 0)};
}
TENURE_ENTRY i32 TENURE_FORTRAN(AllocatableAllocate)(Descriptor& array, i64*, bool has_stat,
                                                     const Descriptor*, const char* file, i32 line,
                                                     void*) {
  constexpr i32 kAlreadyAllocated = 12;
  constexpr i32 kNoMemory = 19;
  if (array.has_derived_type)
    crash("a kernel cannot allocate a derived type", file, line);
  if (array.base != nullptr)
    return refuse(kAlreadyAllocated, "the array is allocated already", has_stat, file, line);
  if (!array.allocate())
    return refuse(kNoMemory, kHeapIsFull, has_stat, file, line);
  return 0;
}
TENURE_ENTRY i32 TENURE_FORTRAN(AllocatableDeallocate)(Descriptor& array, bool has_stat,
                                                       const Descriptor*, const char* file,
                                                       i32 line) {
  constexpr i32 kNotAllocated = 11;
  if (array.base == nullptr)
    return refuse(kNotAllocated, "the array is not allocated", has_stat, file, line);
  require_plain(array, file, line);
  array.deallocate();
  return 0;
}

TENURE_ENTRY bool TENURE_FORTRAN(PointerIsAssociatedWith)(const Descriptor& pointer,
                                                          const Descriptor* target) {
  if (target == nullptr)
    return pointer.base != nullptr;
  if (target->base == nullptr || pointer.base != target->base || pointer.rank != target->rank ||
      target->count() == 0 || !have_one_shape(pointer, *target))
    return false;
  for (u32 d = 0; d < pointer.rank; ++d)
    if (pointer.dimensions[d].extent != 1 &&
        pointer.dimensions[d].byte_stride != target->dimensions[d].byte_stride)
      return false;
  return true;
}

TENURE_ENTRY void TENURE_FORTRAN(Transfer)(Descriptor& result, const Descriptor& source,
                                           const Descriptor& mold, const char* file, i32 line) {
  const u64 bytes = source.count() * source.element_bytes;
  __builtin_memcpy(&result, &mold, sizeof result);
  result.attribute = Descriptor::kAllocatable;
  result.has_derived_type = false;
  result.rank = min<u8>(mold.rank, 1);
  if (result.rank != 0)
    result.dimensions[0] = {
        1, bytes != 0 ? static_cast<i64>(divide_up(bytes, mold.element_bytes)) : 0};
  result.allocate_or_crash(file, line);
  for (u64 at = 0; at < min(bytes, result.count() * result.element_bytes); ++at)
    result.base[at] = source.element(at / source.element_bytes)[at % source.element_bytes];
}
