#include "sim/ptx/fat_binary.h"

#include <lz4.h>
#include <zstd.h>

#include <algorithm>
#include <cstring>

#include "common/base/text.h"
#include "sim/ptx/parser.h"

namespace tenure::sim::ptx {
namespace {

// NVIDIA does not document these. They are what fatbinary of CUDA 12 and 13 writes.

struct Header {
  static constexpr std::string_view kMagic = "\x50\xED\x55\xBA";

  uint32_t magic;
  uint16_t version;
  uint16_t header_bytes;
  uint64_t entries_bytes;
};

struct EntryHeader {
  enum Kind : uint16_t { kPtx = 1, kCubin = 2 };
  enum Flag : uint64_t { kLz4 = 0x2000, kZstd = 0x8000 };

  uint16_t kind;
  uint16_t version;
  uint32_t header_bytes;
  uint64_t padded_bytes;
  uint32_t compressed_bytes;
  uint32_t options[2];
  int32_t architecture;
  uint32_t name[2];
  uint64_t flags;
  uint64_t reserved;
  uint64_t expanded_bytes;
};
static_assert(sizeof(Header) == 16 && sizeof(EntryHeader) == 64);

struct Entry : EntryHeader {
  Bytes payload;

  bool suits(int device) const {
    return architecture <= device &&
           (kind == kPtx || (kind == kCubin && architecture / 10 == device / 10));
  }
};

template <class T>
T read_header(Bytes bytes) {
  T header{};
  std::copy_n(bytes.begin(), std::min(bytes.size(), sizeof header),
              reinterpret_cast<std::byte*>(&header));
  return header;
}

Result<Bytes> body_of(Bytes bytes, size_t least_header, uint64_t header, uint64_t body) {
  if (header < least_header || header > bytes.size() || body > bytes.size() - header)
    return fail("the fat binary is damaged or cut short");
  return bytes.subspan(header, body);
}

Result<std::vector<Entry>> read_entries(Bytes bytes) {
  const auto header = read_header<Header>(bytes);
  Bytes rest = TENURE_TRY(body_of(bytes, sizeof header, header.header_bytes, header.entries_bytes));
  std::vector<Entry> entries;
  while (!rest.empty()) {
    Entry& entry = entries.emplace_back(read_header<EntryHeader>(rest));
    entry.payload =
        TENURE_TRY(body_of(rest, sizeof(EntryHeader), entry.header_bytes, entry.padded_bytes));
    rest = rest.subspan(entry.header_bytes + entry.padded_bytes);
  }
  return entries;
}

Result<std::string> expand(const Entry& entry) {
  const std::string_view stored(reinterpret_cast<const char*>(entry.payload.data()),
                                entry.payload.size());
  if ((entry.flags & (Entry::kLz4 | Entry::kZstd)) == 0)
    return std::string(stored);
  if (std::max<uint64_t>(entry.expanded_bytes, entry.compressed_bytes) > kMostTextBytes)
    return fail("an image of the fat binary is longer than the limit of {} bytes", kMostTextBytes);
  const std::string_view packed = stored.substr(0, entry.compressed_bytes);
  std::string plain(entry.expanded_bytes, '\0');
  const size_t size =
      (entry.flags & Entry::kZstd) != 0
          ? ZSTD_decompress(plain.data(), plain.size(), packed.data(), packed.size())
          : LZ4_decompress_safe(packed.data(), plain.data(), static_cast<int>(packed.size()),
                                static_cast<int>(plain.size()));
  if (size != plain.size())
    return fail("a compressed image of the fat binary is damaged");
  return plain;
}

}  // namespace

bool is_fat_binary(const void* start) {
  return std::strncmp(static_cast<const char*>(start), Header::kMagic.data(),
                      Header::kMagic.size()) == 0;
}

Bytes measure_fat_binary(const void* start) {
  const auto* const bytes = static_cast<const std::byte*>(start);
  const auto header = read_header<Header>({bytes, sizeof(Header)});
  return {bytes, header.header_bytes + header.entries_bytes};
}

Result<Image> read_fat_binary(Bytes bytes, int architecture) {
  const std::vector<Entry> entries = TENURE_TRY(read_entries(bytes));
  const auto best = std::ranges::max_element(entries, {}, [&](const Entry& entry) {
    return std::tuple(entry.suits(architecture), entry.kind == Entry::kPtx, entry.architecture);
  });
  if (best == entries.end() || !best->suits(architecture)) {
    std::vector<std::string> names;
    names.reserve(entries.size());
    for (const Entry& entry : entries)
      names.push_back(
          fmt::format("{}_{}", entry.kind == Entry::kPtx ? "compute" : "sm", entry.architecture));
    return fail("the fat binary has no image for sm_{}, but only for [{}]", architecture,
                join(names, ", "));
  }
  const auto contents = std::make_shared<const std::string>(TENURE_TRY(expand(*best)));
  if (best->kind == Entry::kCubin)
    return read_cubin(std::as_bytes(std::span(*contents)));
  Image image = TENURE_TRY(read_text(*contents));
  image.storage = contents;
  return image;
}

}  // namespace tenure::sim::ptx
