#include "sim/ptx/system_calls.h"

#include <fmt/core.h>

#include <cstdio>
#include <cstring>

#include "sim/ptx/block.h"

namespace tenure::sim::ptx {
namespace {

using Arguments = std::span<const uint64_t>;

std::string read_string(Warp& warp, unsigned lane, Address address, size_t most = SIZE_MAX) {
  std::string text;
  while (text.size() < most) {
    const auto c = static_cast<char>(*warp.read(lane, address++, 1));
    if (c == '\0')
      break;
    text += c;
  }
  return text;
}

/// Formats one call of vprintf with the host's C library, as the driver does. The arguments lie in
/// a buffer, each at its natural alignment.
class Formatter {
 public:
  Formatter(Warp& warp, unsigned lane, Address arguments)
      : warp_(warp), lane_(lane), next_(arguments) {}

  std::string format(std::string_view pattern) {
    while (!pattern.empty()) {
      const size_t start = std::min(pattern.find('%'), pattern.size());
      const size_t end = pattern.find_first_not_of("#0- +123456789.*hlzjt", start + 1);
      if (end == std::string_view::npos)
        return text_.append(pattern);
      text_ += pattern.substr(0, start);
      convert(pattern.substr(start, end - start), pattern[end]);
      pattern.remove_prefix(end + 1);
    }
    return text_;
  }

  int argument_count() const { return count_; }

 private:
  template <class T>
  T take() {
    next_ = align_up(next_, sizeof(T));
    T value;
    std::memcpy(&value, warp_.read(lane_, next_, sizeof value), sizeof value);
    next_ += sizeof value;
    ++count_;
    return value;
  }

  template <class T>
  void print(const std::string& specification, T value) {
    const int length = std::snprintf(nullptr, 0, specification.c_str(), value);
    if (length <= 0)
      return;
    text_.resize(text_.size() + length);
    std::snprintf(&text_[text_.size() - length], length + 1, specification.c_str(), value);
  }

  void convert(std::string_view prefix, char conversion) {
    std::string flags;
    for (const char c : prefix) {
      if (c == '*')
        flags += std::to_string(take<int32_t>());
      else if (std::strchr("lzjt", c) == nullptr)
        flags += c;
    }
    const bool is_long = prefix.find_first_of("lzjt") != std::string_view::npos;
    if (std::strchr("diouxX", conversion) != nullptr && is_long) {
      print(flags + "ll" + conversion, take<long long>());
    } else if (std::strchr("cdiouxX", conversion) != nullptr) {
      print(flags + conversion, take<int32_t>());
    } else if (std::strchr("aAeEfFgG", conversion) != nullptr) {
      print(flags + conversion, take<double>());
    } else if (conversion == 'p') {
      print(flags + conversion, take<void*>());
    } else if (conversion == 's') {
      // With a precision, the string need not end.
      const size_t dot = flags.find('.');
      const size_t most =
          dot == std::string::npos ? SIZE_MAX : std::strtoull(&flags[dot + 1], nullptr, 10);
      const auto string = take<Address>();
      print(flags + 's', string == 0 ? "(null)" : read_string(warp_, lane_, string, most).c_str());
    } else {
      text_ += conversion == '%' ? "%" : std::string(prefix) + conversion;
    }
  }

  Warp& warp_;
  const unsigned lane_;
  Address next_;
  int count_ = 0;
  std::string text_;
};

uint64_t print(Warp& warp, unsigned lane, Arguments arguments) {
  if (arguments[0] == 0)
    return UINT64_MAX;
  Formatter formatter(warp, lane, arguments[1]);
  const std::string text = formatter.format(read_string(warp, lane, arguments[0]));
  std::fwrite(text.data(), 1, text.size(), stdout);
  return formatter.argument_count();
}

uint64_t allocate(Warp& warp, unsigned, Arguments arguments) {
  const Launch& launch = warp.block().launch();
  const uint64_t bytes = arguments[0];
  // LLVM's device runtime counts on the other warps having read a pointer before this sets it.
  warp.give_way();
  if (bytes > launch.heap.limit)
    return 0;
  if (launch.heap.used.fetch_add(bytes) + bytes <= launch.heap.limit)
    if (const AllocationPtr allocation = warp.block().memory().allocate(
            {.kind = MemoryKind::kHeap, .device = launch.device, .bytes = bytes, .alignment = 16}))
      return allocation->base;
  launch.heap.used -= bytes;
  return 0;
}

void give_back(Warp& warp, unsigned lane, Address address) {
  const Launch& launch = warp.block().launch();
  Memory& memory = warp.block().memory();
  const AllocationPtr allocation = memory.find(address);
  if (!allocation || allocation->base != address || allocation->kind != MemoryKind::kHeap ||
      allocation->device != launch.device || !memory.free(*allocation))
    warp.fail(lane, FaultKind::kIllegalAddress, memory.explain_free(address));
  launch.heap.used -= allocation->bytes;
}

uint64_t release(Warp& warp, unsigned lane, Arguments arguments) {
  // It takes long on hardware. LLVM's dynamic schedules have other warps read the block meanwhile.
  if (const Address address = arguments[0]; address != 0)
    warp.give_way_before([&warp, lane, address] { give_back(warp, lane, address); });
  return 0;
}

uint64_t fail_assertion(Warp& warp, unsigned lane, Arguments arguments) {
  warp.fail(
      lane, FaultKind::kAssertion,
      {.what = fmt::format("{}:{}: assertion `{}' failed", read_string(warp, lane, arguments[1]),
                           arguments[2], read_string(warp, lane, arguments[0]))});
}

}  // namespace

std::span<const std::pair<std::string_view, SystemCall>> system_calls() {
  static constexpr std::pair<std::string_view, SystemCall> kCalls[] = {
      {"vprintf", print},
      {"malloc", allocate},
      {"free", release},
      {"__assertfail", fail_assertion}};
  return kCalls;
}

}  // namespace tenure::sim::ptx
