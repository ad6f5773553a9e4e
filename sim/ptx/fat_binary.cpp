#include "sim/ptx/fat_binary.h"

#include <lz4.h>
#include <zstd.h>

#include <algorithm>

#include "common/base/text.h"
#include "common/image/fat_binary.h"
#include "sim/ptx/cubin.h"
#include "sim/ptx/parser.h"

namespace tenure::sim::ptx {
namespace {

using Entry = FatBinary::Entry;

/// Null if there is none of this kind that the device can run.
const Entry* find_newest(std::span<const Entry> entries, Entry::Kind kind, uint32_t device) {
  const Entry* newest = nullptr;
  for (const Entry& entry : entries)
    if (entry.kind == kind && entry.architecture <= device &&
        (kind == Entry::kPtx || entry.architecture / 10 == device / 10) &&
        (newest == nullptr || entry.architecture > newest->architecture))
      newest = &entry;
  return newest;
}

Result<std::string> expand(const Entry& entry) {
  const std::string_view stored = as_text(entry.body);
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

Result<Image> read_fat_binary(Bytes bytes, int architecture, std::span<const Bytes> parts) {
  const std::vector<Entry> entries = TENURE_TRY(FatBinary::read(bytes)).entries;
  const auto text = std::make_shared<std::string>();
  for (const Bytes part : parts.empty() ? std::span(&bytes, 1) : parts) {
    const std::vector<Entry> choices = TENURE_TRY(FatBinary::read(part)).entries;
    if (const Entry* const newest = find_newest(choices, Entry::kPtx, architecture))
      text->append(TENURE_TRY(expand(*newest))).push_back('\n');
  }
  const Entry* const machine_code = find_newest(entries, Entry::kCubin, architecture);
  if (text->empty() && machine_code == nullptr) {
    std::vector<std::string> names;
    names.reserve(entries.size());
    for (const Entry& entry : entries)
      names.push_back(
          fmt::format("{}_{}", entry.kind == Entry::kPtx ? "compute" : "sm", entry.architecture));
    return fail("the fat binary has no image for sm_{}, but only for [{}]", architecture,
                join(names, ", "));
  }
  const std::string cubin = machine_code != nullptr ? TENURE_TRY(expand(*machine_code)) : "";
  const Bytes cubin_bytes = std::as_bytes(std::span(cubin));
  if (text->empty())
    return read_cubin(cubin_bytes);
  Image image = TENURE_TRY(read_text(*text));
  image.storage = text;
  // Hardware would run the cubin, and need what that needs.
  if (machine_code != nullptr)
    image.needs = read_needs(TENURE_TRY(ElfFile::parse(cubin_bytes)));
  return image;
}

}  // namespace tenure::sim::ptx
