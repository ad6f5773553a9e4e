#include "common/image/offload_binary.h"

#include <cstdint>
#include <cstring>

namespace tenure {
namespace {

constexpr std::string_view kOffloadMagic = "\x10\xff\x10\xad";

// Every offset counts from the start of the header.
struct Header {
  char magic[4];
  uint32_t version;
  uint64_t size;
  uint64_t entry_offset;
  uint64_t entry_size_or_count;  ///< A size in version 1, a count in version 2.
};

struct Entry {
  uint16_t image_kind;
  uint16_t offload_kind;
  uint32_t flags;
  uint64_t strings_offset;
  uint64_t string_count;
  uint64_t image_offset;
  uint64_t image_size;
};

/// Version 2 adds the length of the value.
struct StringPair {
  uint64_t key_offset;
  uint64_t value_offset;
};

Result<Bytes> slice(Bytes bytes, uint64_t offset, uint64_t size, std::string_view what) {
  if (offset > bytes.size() || size > bytes.size() - offset)
    return fail("the offload binary is damaged: its {} lies outside its {} bytes", what,
                bytes.size());
  return bytes.subspan(offset, size);
}

template <class T>
Result<T> read(Bytes bytes, uint64_t offset, std::string_view what) {
  T value;
  std::memcpy(&value, TENURE_TRY(slice(bytes, offset, sizeof value, what)).data(), sizeof value);
  return value;
}

Result<std::string_view> read_string(Bytes bytes, uint64_t offset) {
  const size_t end = as_text(bytes).find('\0', offset);
  if (end == std::string_view::npos)
    return fail("the offload binary is damaged: one of its strings has no end");
  return as_text(bytes).substr(offset, end - offset);
}

Result<OffloadBinary::Member> read_member(Bytes bytes, const Entry& entry, size_t pair_size) {
  constexpr uint64_t kMostStrings = 256;
  if (entry.string_count > kMostStrings)
    return fail("the offload binary has {} strings, and the limit is {}", entry.string_count,
                kMostStrings);
  const Bytes pairs = TENURE_TRY(
      slice(bytes, entry.strings_offset, entry.string_count * pair_size, "string table"));
  OffloadBinary::Member member{
      TENURE_TRY(slice(bytes, entry.image_offset, entry.image_size, "image"))};
  for (size_t offset = 0; offset < pairs.size(); offset += pair_size) {
    const StringPair pair = TENURE_TRY(read<StringPair>(pairs, offset, "string table"));
    const std::string_view value = TENURE_TRY(read_string(bytes, pair.value_offset));
    if (TENURE_TRY(read_string(bytes, pair.key_offset)) == "triple")
      member.triple = value;
  }
  return member;
}

}  // namespace

bool is_offload_binary(Bytes bytes) { return as_text(bytes).starts_with(kOffloadMagic); }

Result<OffloadBinary> read_offload_binary(Bytes bytes) {
  if (!is_offload_binary(bytes))
    return fail("not an offload binary");
  const Header header = TENURE_TRY(read<Header>(bytes, 0, "header"));
  if (header.version != 1 && header.version != 2)
    return fail("the offload binary has version {}, and only 1 and 2 are known", header.version);
  bytes = TENURE_TRY(slice(bytes, 0, header.size, "end"));

  const uint64_t count = header.version == 2 ? header.entry_size_or_count : 1;
  const size_t pair_size = sizeof(StringPair) + (header.version == 2 ? sizeof(uint64_t) : 0);
  OffloadBinary binary{.size = bytes.size()};
  for (uint64_t index = 0; index < count; ++index) {
    const Entry entry =
        TENURE_TRY(read<Entry>(bytes, header.entry_offset + index * sizeof(Entry), "entry"));
    // One without an image only describes the others.
    if (entry.image_size != 0)
      binary.members.push_back(TENURE_TRY(read_member(bytes, entry, pair_size)));
  }
  if (binary.members.empty())
    return fail("the offload binary holds no image");
  return binary;
}

}  // namespace tenure
