#include "common/base/mistake.h"

#include <fmt/core.h>

#include <algorithm>

namespace tenure {
namespace {

std::string count_bytes(uint64_t bytes) {
  return fmt::format("{} byte{}", bytes, bytes == 1 ? "" : "s");
}

}  // namespace

std::string Mistake::headline() const {
  if (!kind)
    return what;
  std::string words(name_of(*kind));
  if (*kind != FindingKind::kReadOnly)
    std::ranges::replace(words, '-', ' ');
  return fmt::format("{}: {}", words, what);
}

std::string format_mistake(const Mistake& mistake, std::string_view place) {
  std::string text = fmt::format("{}\n  in {}", mistake.headline(), place);
  if (!mistake.nearby.empty())
    text += "\n  " + mistake.nearby;
  if (!mistake.advice.empty())
    text += "\n  try: " + mistake.advice;
  return text;
}

Mistake in_cuda_terms(Mistake mistake) {
  using enum FindingKind;
  constexpr std::pair<FindingKind, std::string_view> kAdvice[] = {
      {kHostMemory,
       "give the GPU memory from cudaMalloc, cudaMallocManaged or cudaMallocHost, also for the "
       "pointers within a structure"},
      {kNullPointer, "allocate the memory first, and look at what cudaMalloc returns"},
      {kOutOfBounds,
       "compare the index or the size with what was allocated or declared; the last block of a "
       "grid may have threads to spare"},
      {kUseAfterFree, "free it only after its last use, in every stream"},
      {kWrongDevice,
       "compare each pointer with the direction of the copy, and with the device that it was "
       "allocated on; a kernel reaches another device after cudaDeviceEnablePeerAccess"},
      {kStackOverflow, "recurse less deeply, or raise cudaLimitStackSize with cudaDeviceSetLimit"},
      {kBarrier,
       "make all threads of the block reach the same __syncthreads(), and all that a mask names "
       "the same warp operation"}};
  for (const auto& [kind, advice] : kAdvice)
    if (mistake.kind == kind)
      mistake.advice = advice;
  return mistake;
}

std::string describe_access(uint64_t address, uint64_t bytes, Access access) {
  return fmt::format("{} of {} at {:#x}", access == Access::kRead ? "read" : "write",
                     count_bytes(bytes), address);
}

std::string describe_copy(uint64_t address, uint64_t bytes, Access access) {
  return fmt::format("copy of {} {} {:#x}", count_bytes(bytes),
                     access == Access::kRead ? "from" : "to", address);
}

uint64_t Extent::distance_to(uint64_t address) const {
  if (address < base)
    return base - address;
  return address - base < bytes ? 0 : address - base - bytes + 1;
}

std::string Extent::locate(uint64_t address) const {
  std::string place;
  if (address < base)
    place = count_bytes(base - address) + " before";
  else if (address - base >= bytes)
    place = count_bytes(address - base - bytes) + " past the end of";
  else
    place = count_bytes(address - base) + " into";
  return fmt::format("the address is {} the {}{} of {} at {:#x}{}{}", place,
                     is_freed ? "freed " : "", noun, count_bytes(bytes), base,
                     owner.empty() ? "" : " on ", owner);
}

Mistake null_pointer(std::string_view action) {
  return {FindingKind::kNullPointer, std::string(action), "",
          "map the data that the pointer refers to; a pointer to unmapped data arrives as null"};
}

Mistake wild_pointer(std::string_view action, std::string nearby, std::string advice) {
  return {FindingKind::kOutOfBounds, fmt::format("{}, through a wild pointer", action),
          std::move(nearby), std::move(advice)};
}

Mistake misused_allocation(std::string_view action, uint64_t address, uint64_t bytes,
                           const Extent& nearest) {
  const bool starts_inside = nearest.distance_to(address) == 0;
  std::string nearby = nearest.locate(address);
  if (nearest.is_freed && starts_inside)
    return {FindingKind::kUseAfterFree, std::string(action), nearby,
            "keep the data mapped or allocated until its last use, nowait regions included"};
  if (starts_inside)
    nearby += fmt::format(", so {} bytes lie past its end",
                          bytes - (nearest.base + nearest.bytes - address));
  return {FindingKind::kOutOfBounds, std::string(action), nearby,
          "compare the index or size with the length that was mapped or allocated"};
}

Mistake wrong_free(uint64_t address, const std::optional<Extent>& nearest) {
  const std::string nearby = nearest ? nearest->locate(address) : "";
  if (nearest && nearest->is_freed && nearest->base == address)
    return {FindingKind::kDoubleFree, fmt::format("{:#x} has been freed already", address), nearby,
            "free each allocation once"};
  return {FindingKind::kInvalidFree, fmt::format("no allocation starts at {:#x}", address), nearby,
          "pass the address that the allocation returned, once, to the matching free function"};
}

}  // namespace tenure
