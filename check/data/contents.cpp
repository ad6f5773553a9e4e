#include "check/data/contents.h"

#include <vector>

namespace tenure::check {

Contents::Contents(Address base, uint64_t bytes, std::byte* data, Start start)
    : Storage(base, bytes),
      data(data),
      can_be_unset(start == Start::kUnset),
      may_be_unset(can_be_unset),
      set_bytes(bytes),
      written(bytes),
      unread(bytes),
      ahead_of_host(bytes),
      outdated(bytes) {}

void Contents::transfer(uint64_t begin, uint64_t end) {
  if (!has_results)
    return;
  written.erase(begin, end);
  unread.erase(begin, end);
  ahead_of_host.erase(begin, end);
}

void Contents::set_outdated(uint64_t begin, uint64_t end, bool is_outdated) {
  if (is_outdated) {
    has_outdated = true;
    outdated.insert(begin, end);
  } else if (has_outdated) {
    outdated.erase(begin, end);
  }
}

void Contents::copy_set_bytes(uint64_t offset, const Contents* from, uint64_t from_offset,
                              uint64_t count) {
  if (!can_be_unset)
    return;
  std::vector<std::pair<uint64_t, uint64_t>> gaps;
  if (from != nullptr && from->may_be_unset) {
    const uint64_t end = from_offset + count;
    for (uint64_t at = from_offset; (at = from->set_bytes.first_absent(at, end)) < end;)
      at = gaps.emplace_back(at, from->set_bytes.first_present(at, end)).second;
  }
  set_bytes.insert(offset, offset + count);
  for (const auto& [begin, end] : gaps)
    set_bytes.erase(begin - from_offset + offset, end - from_offset + offset);
  if (!gaps.empty())
    may_be_unset = holds_copied_gaps = true;
}

void Contents::renew(uint64_t begin, uint64_t end) {
  if (!can_be_unset)
    return;
  may_be_unset = true;
  set_bytes.erase(begin, end);
  fill_as_unset({data + begin, data + end});
}

}  // namespace tenure::check
