#include "check/data/byte_set.h"

#include <algorithm>
#include <bit>

#include "check/data/zeroed_array.h"

namespace tenure::check {
namespace {

constexpr auto kRelaxed = std::memory_order_relaxed;

template <class Change>
[[gnu::always_inline]] inline void for_each_word(uint64_t* words, uint64_t begin, uint64_t end,
                                                 Change change) {
  while (begin < end) {
    const uint64_t count = std::min(end - begin, 64 - begin % 64);
    change(std::atomic_ref(words[begin / 64]), ~uint64_t{0} >> (64 - count) << begin % 64);
    begin += count;
  }
}

}  // namespace

ByteSet::ByteSet(uint64_t size) : words_(make_zeroed_array<uint64_t>(size / 64 + 2)) {}

void ByteSet::insert(uint64_t begin, uint64_t end) {
  for_each_word(words_.get(), begin, end, [](std::atomic_ref<uint64_t> word, uint64_t mask) {
    if ((word.load(kRelaxed) & mask) == mask)
      return;
    if (mask == ~uint64_t{0})
      word.store(mask, kRelaxed);
    else
      word.fetch_or(mask, kRelaxed);
  });
}

void ByteSet::erase(uint64_t begin, uint64_t end) {
  for_each_word(words_.get(), begin, end, [](std::atomic_ref<uint64_t> word, uint64_t mask) {
    if ((word.load(kRelaxed) & mask) == 0)
      return;
    if (mask == ~uint64_t{0})
      word.store(0, kRelaxed);
    else
      word.fetch_and(~mask, kRelaxed);
  });
}

uint64_t ByteSet::count(uint64_t begin, uint64_t end) const {
  uint64_t total = 0;
  for_each_word(words_.get(), begin, end, [&](std::atomic_ref<uint64_t> word, uint64_t mask) {
    total += std::popcount(word.load(kRelaxed) & mask);
  });
  return total;
}

uint64_t ByteSet::find(uint64_t begin, uint64_t end, uint64_t flip) const {
  for (; begin < end; begin += 64 - begin % 64) {
    if (const uint64_t bits = (word(begin / 64) ^ flip) >> begin % 64; bits != 0)
      return std::min(end, begin + std::countr_zero(bits));
  }
  return end;
}

}  // namespace tenure::check
