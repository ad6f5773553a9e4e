// The intrinsics for default characters that flang does not write out.

#include "descriptor.h"

using namespace tenure;
using namespace tenure::fortran;

TENURE_ENTRY void TENURE_FORTRAN(Trim)(Descriptor& result, const Descriptor& text, const char* file,
                                       i32 line) {
  result.describe_like(text);
  while (result.element_bytes != 0 && text.base[result.element_bytes - 1] == ' ')
    --result.element_bytes;
  result.allocate_or_crash(file, line);
  for (u64 at = 0; at < result.element_bytes; ++at)
    result.base[at] = text.base[at];
}

TENURE_ENTRY void TENURE_FORTRAN(Adjustl)(Descriptor& result, const Descriptor& texts,
                                          const char* file, i32 line) {
  result.describe_like(texts);
  result.allocate_or_crash(file, line);
  const u64 length = texts.element_bytes;
  for (u64 index = 0; index < texts.count(); ++index) {
    const char* const text = texts.element(index);
    u64 blanks = 0;
    while (blanks < length && text[blanks] == ' ')
      ++blanks;
    for (u64 at = 0; at < length; ++at)
      result.element(index)[at] = at + blanks < length ? text[at + blanks] : ' ';
  }
}

TENURE_ENTRY u64 TENURE_FORTRAN(Index1)(const char* text, u64 length, const char* part,
                                        u64 part_length, bool is_from_back) {
  for (u64 tried = 0; tried + part_length <= length; ++tried) {
    const u64 start = is_from_back ? length - part_length - tried : tried;
    u64 same = 0;
    while (same < part_length && text[start + same] == part[same])
      ++same;
    if (same == part_length)
      return start + 1;
  }
  return 0;
}

TENURE_ENTRY i32 TENURE_FORTRAN(CharacterCompareScalar1)(const u8* one, const u8* other, u64 length,
                                                         u64 other_length) {
  for (u64 at = 0; at < max(length, other_length); ++at) {
    const u8 mine = at < length ? one[at] : ' ';
    const u8 theirs = at < other_length ? other[at] : ' ';
    if (mine != theirs)
      return mine < theirs ? -1 : 1;
  }
  return 0;
}
