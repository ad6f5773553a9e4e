#include "sim/ptx/types.h"

#include <algorithm>
#include <bit>

namespace tenure::sim::ptx {

std::optional<Type> find_type(std::string_view name) {
  static constexpr std::string_view kNames[] = {
      "b8",  "b16", "b32", "b64",  "u8",    "u16",    "u32", "u64", "s8",  "s16",
      "s32", "s64", "f16", "bf16", "f16x2", "bf16x2", "f32", "f64", "pred"};
  const auto* found = std::ranges::find(kNames, name);
  if (found == std::end(kNames))
    return std::nullopt;
  return static_cast<Type>(found - kNames);
}

std::optional<Space> find_space(std::string_view name) {
  static constexpr std::pair<std::string_view, Space> kNames[] = {
      {"global", Space::kGlobal},      {"const", Space::kConst},       {"shared", Space::kShared},
      {"shared::cta", Space::kShared}, {"local", Space::kLocal},       {"param", Space::kParam},
      {"param::entry", Space::kParam}, {"param::func", Space::kParam}, {"reg", Space::kRegister}};
  for (const auto& [known, space] : kNames)
    if (known == name)
      return space;
  return std::nullopt;
}

uint64_t Number::as(Type type) const {
  if (type == Type::kPred)
    return bits != 0 ? UINT64_MAX : 0;
  if ((type != Type::kF32 || kind == Kind::kSingle) && type != Type::kF64)
    return bits;
  auto value = std::bit_cast<double>(bits);
  if (kind == Kind::kInteger)
    value = static_cast<double>(static_cast<int64_t>(bits));
  else if (kind == Kind::kSingle)
    value = std::bit_cast<float>(static_cast<uint32_t>(bits));
  return type == Type::kF64 ? std::bit_cast<uint64_t>(value)
                            : std::bit_cast<uint32_t>(static_cast<float>(value));
}

}  // namespace tenure::sim::ptx
