#include "common/image/fat_binary.h"

#include <algorithm>
#include <cstring>

namespace tenure {
namespace {

struct ContainerHeader {
  uint32_t magic;
  uint16_t version;
  uint16_t header_bytes;
  uint64_t body_bytes;
};

template <class T>
Result<T> read_header(Bytes bytes) {
  T header{};
  std::memcpy(&header, bytes.data(), std::min(bytes.size(), sizeof header));
  if (header.header_bytes < sizeof header || header.header_bytes > bytes.size() ||
      header.body_bytes > bytes.size() - header.header_bytes)
    return fail("the fat binary is damaged or cut short");
  return header;
}

}  // namespace

bool FatBinary::has_magic(Bytes bytes) { return as_text(bytes).starts_with("\x50\xed\x55\xba"); }

Result<FatBinary> FatBinary::read(Bytes bytes) {
  const ContainerHeader header = TENURE_TRY(read_header<ContainerHeader>(bytes));
  FatBinary found{.bytes = header.header_bytes + header.body_bytes};
  bytes = bytes.subspan(header.header_bytes, header.body_bytes);
  do {
    Entry& entry = found.entries.emplace_back(TENURE_TRY(read_header<Header>(bytes)));
    entry.body = bytes.subspan(entry.header_bytes, entry.body_bytes);
    found.oldest_architecture = std::min(found.oldest_architecture, entry.architecture);
    if (entry.kind == Entry::kPtx)
      found.oldest_ptx = std::min(found.oldest_ptx.value_or(UINT32_MAX), entry.architecture);
    bytes = bytes.subspan(entry.header_bytes + entry.body_bytes);
  } while (!bytes.empty());
  return found;
}

}  // namespace tenure
