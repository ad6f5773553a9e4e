#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace tenure::sim::ptx {

// clang-format off
enum class Type : uint8_t {
  kB8, kB16, kB32, kB64,
  kU8, kU16, kU32, kU64,
  kS8, kS16, kS32, kS64,
  kF16, kBf16, kF16x2, kBf16x2, kF32, kF64,
  kPred,
};
// clang-format on

/// `name` has no dot: "u32".
std::optional<Type> find_type(std::string_view name);

constexpr bool is_integer(Type type) { return type <= Type::kS64; }
constexpr bool is_signed(Type type) { return type >= Type::kS8 && type <= Type::kS64; }
constexpr bool is_float(Type type) { return type >= Type::kF16 && type <= Type::kF64; }
/// One or two 16-bit floats.
constexpr bool is_half(Type type) { return type >= Type::kF16 && type <= Type::kBf16x2; }
constexpr bool is_pair(Type type) { return type == Type::kF16x2 || type == Type::kBf16x2; }
constexpr bool is_bfloat(Type type) { return type == Type::kBf16 || type == Type::kBf16x2; }

constexpr unsigned size_of(Type type) {
  constexpr uint8_t kSizes[] = {1, 2, 4, 8, 1, 2, 4, 8, 1, 2, 4, 8, 2, 2, 4, 4, 4, 8, 1};
  return kSizes[static_cast<int>(type)];
}

enum class Space : uint8_t { kGeneric, kGlobal, kConst, kShared, kLocal, kParam, kRegister };

/// `name` has no dot: "shared".
std::optional<Space> find_space(std::string_view name);

/// A literal, whose bits depend on the type that it is used as.
struct Number {
  enum class Kind : uint8_t { kInteger, kSingle, kDouble };

  uint64_t bits = 0;
  Kind kind = Kind::kInteger;

  uint64_t as(Type type) const;
};

}  // namespace tenure::sim::ptx
