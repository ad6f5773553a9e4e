// Under `tenure check`: sections that reach past the end of a block from malloc. It knows glibc's
// blocks, and only if the section starts where one does.

#include <fmt/core.h>
#include <malloc.h>
#include <unistd.h>

#include "check/report/findings.h"
#include "common/base/host_pages.h"
#include "common/base/source_text.h"
#include "common/base/text.h"
#include "runtime/mapping/steps.h"

namespace tenure::runtime {
namespace {

// A block follows two words, the second of which has its size and three flags.
constexpr uint64_t kHeader = 16;
constexpr uint64_t kFlags = 7;
constexpr uint64_t kHasOwnPages = 2;

[[gnu::no_sanitize("thread", "address")]] uint64_t word_at(uint64_t address) {
  return *reinterpret_cast<const volatile uint64_t*>(address);
}

/// Any data can look like a header, but not like a chain of them that ends where the heap does.
bool leads_to_end_of_heap(uint64_t header) {
  const auto end = reinterpret_cast<uint64_t>(sbrk(0));
  if (header >= end || !are_pages_mapped(header, end))
    return false;
  while (end - header >= 2 * kHeader) {
    const uint64_t size = word_at(header + 8) & ~kFlags;
    if (size < 2 * kHeader || size % kHeader != 0 || size > end - header)
      return false;
    header += size;
  }
  return header == end;
}

/// The bytes of the block at `base`, if there is one and it has fewer than `wanted`. Else zero.
uint64_t smaller_block(uint64_t base, uint64_t wanted) {
  const uint64_t header = base - kHeader;
  if (base % kHeader != 0 || base < kHeader || !are_pages_mapped(header, base))
    return 0;
  const uint64_t word = word_at(header + 8);
  const uint64_t size = word & ~kFlags;
  if (size < 2 * kHeader || size - 8 >= wanted)
    return 0;
  if ((word & kFlags) != kHasOwnPages)
    return leads_to_end_of_heap(header) ? size - 8 : 0;
  const bool is_whole_pages = (header | size) % kHostPageBytes == 0 && word_at(header) == 0;
  return is_whole_pages && size <= mallinfo2().hblkhd ? size - kHeader : 0;
}

}  // namespace

void cut_to_host_block(const Request& request, Item& item) {
  const Range range = item.range;
  if (!findings::are_wanted() || !findings::is_wanted(FindingKind::kOutOfBounds) || range.empty())
    return;
  const uint64_t block = smaller_block(range.begin, range.size());
  if (block == 0)
    return;
  const std::string_view text = expression_of(item.name);
  const SourcePlace source = SourcePlace::of(request.source());
  const SourceFrame place{std::string(source.file), static_cast<int>(source.line),
                          static_cast<int>(source.column)};
  findings::report(
      {.kind = FindingKind::kOutOfBounds,
       .variable = variable_of(text),
       .location = place,
       .mapped_at = place,
       .headline = fmt::format("{} has {}, but the host has allocated only about {}",
                               text.empty() ? "a section" : text, format_size(range.size()),
                               format_size(block)),
       .notes = {{"this construct names it; the run goes on with the part that is there", place}},
       .advice = "compare the section's length, which counts elements, with the allocation's"});
  item.range.end = range.begin + block;
}

}  // namespace tenure::runtime
