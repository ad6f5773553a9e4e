#include "check/host/blocks.h"

#include <cstdlib>
#include <cstring>

#include "check/host/flags.h"
#include "common/base/host_pages.h"

namespace tenure::check {
namespace {

[[gnu::tls_model("initial-exec")]] constinit thread_local bool is_forking = false;

/// What AddressSanitizer's pass writes at the start of a stack frame.
struct FrameHeader {
  static constexpr uint64_t kInUse = 0x41B5'8AB3;

  uint64_t state;
  /// "2 32 800 3 a:6 960 4 3 k:7": how many variables, and of each its offset, its size, the length
  /// of its label, and its name with its line.
  const char* variables;
};

const FrameHeader* find_frame(HostAddress address) {
  constexpr HostAddress kLargestFrame = 16 << 20;
  const std::span below = flags::of({address - std::min(address, kLargestFrame), address + 1});
  const auto* flag =
      static_cast<const uint8_t*>(memrchr(below.data(), flags::kStartOfFrame, below.size()));
  if (flag == nullptr)
    return nullptr;
  while (flag[-1] == flags::kStartOfFrame)
    --flag;
  const HostAddress start = (flag - &flags::of(0)) * instrument::kBytesPerFlag;
  const auto* const header = static_cast<const FrameHeader*>(as_pointer(start));
  return are_pages_mapped(start, start + sizeof *header) && header->state == FrameHeader::kInUse
             ? header
             : nullptr;
}

}  // namespace

BlockStarts Blocks::starts_;

std::unique_lock<SpinLock> Blocks::lock() {
  return is_forking ? std::unique_lock<SpinLock>() : std::unique_lock(lock_);
}

void Blocks::begin_fork() {
  lock_.lock();
  is_forking = true;
}

void Blocks::end_fork() {
  is_forking = false;
  lock_.unlock();
}

// A mistake mostly shows with the first arrays of its size, and a program that allocates in a loop
// repeats its sizes.
bool Blocks::wants_call_stack(size_t bytes) {
  constexpr uint8_t kMostOfOneSize = 128;
  constexpr size_t kAlwaysFrom = 256 << 10;
  std::atomic<uint8_t>& taken = stacks_taken_[bytes * 0x9E37'79B9'7F4A'7C15 >> 54];
  if (taken.load(std::memory_order_relaxed) >= kMostOfOneSize)
    return bytes >= kAlwaysFrom;
  ++taken;
  return true;
}

void Blocks::allocate(Range range) {
  const bool has_stack = wants_call_stack(range.size());
  if (has_stack || range.size() >= kListed)
    add({.range = range, .stack = has_stack ? current_call_stack() : CallStack()});
  else
    starts_.set(range.begin, range.size());
}

std::optional<Block> Blocks::release(HostAddress address) {
  const uint8_t start = starts_.get(address);
  if (start != 0)
    starts_.set(address, 0);
  std::optional<Block> block = start == kListed ? take({address, address + 1}) : std::nullopt;
  return block && block->is_watched ? std::move(block) : std::nullopt;
}

void Blocks::list_small_block_at(HostAddress address) {
  for (HostAddress begin = address & -BlockStarts::kAlignment;
       begin != 0 && address - begin < kListed; begin -= BlockStarts::kAlignment)
    if (const uint8_t bytes = starts_.get(begin); bytes != 0)
      return bytes != kListed && address - begin < bytes ? add({{begin, begin + bytes}}) : void();
}

void Blocks::add(Block block) {
  const Range range = block.range;
  if (block.kind == Block::Kind::kHeap && !starts_.set(range.begin, kListed))
    return;
  const auto held = lock();
  // An exception or a longjmp ends arrays on the stack without a word.
  auto next = blocks_.lower_bound(range.begin);
  while (next != blocks_.end() && next->first < range.end)
    next = blocks_.erase(next);
  blocks_.insert_or_assign(next, range.begin, std::move(block));
}

std::optional<Block> Blocks::take(Range range) {
  const auto held = lock();
  const auto found = blocks_.lower_bound(range.begin);
  if (found == blocks_.end() || found->first >= range.end)
    return std::nullopt;
  return std::move(blocks_.extract(found).mapped());
}

std::optional<Block> Blocks::find(HostAddress address) {
  list_small_block_at(address);
  const auto held = lock();
  const auto after = blocks_.upper_bound(address);
  if (after == blocks_.begin() || !std::prev(after)->second.range.contains(address))
    return std::nullopt;
  std::prev(after)->second.is_watched = true;
  return std::prev(after)->second;
}

std::optional<Block> find_local_variable(HostAddress address) {
  const FrameHeader* const frame = find_frame(address);
  if (frame == nullptr || flags::of(address) == flags::kOutOfScope)
    return std::nullopt;
  char* text = const_cast<char*>(frame->variables);
  const auto number = [&] { return std::strtoull(text, &text, 10); };
  for (uint64_t count = number(); count > 0; --count) {
    const HostAddress begin = host_address(frame) + number();
    const Range range{begin, begin + number()};
    const size_t length = number();
    const std::string_view label(text + 1, length);
    text += 1 + length;
    // The optimiser adds to the names of inlined functions' variables.
    if (range.contains(address))
      return Block{range, Block::Kind::kLocal, true, label.substr(0, label.find_first_of(":."))};
  }
  return std::nullopt;
}

}  // namespace tenure::check
