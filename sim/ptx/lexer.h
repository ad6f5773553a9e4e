#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "sim/ptx/types.h"

namespace tenure::sim::ptx {

/// The bytes that the inside of a string stands for. Compilers escape all that is not ASCII.
std::string unescape(std::string_view text);

/// Splits PTX into tokens, one ahead of the parser. Its errors are Rejections.
class Lexer {
 public:
  enum class Kind { kEnd, kWord, kDirective, kNumber, kString, kPunctuation };

  /// A NUL ends a line too, as in a cubin's copy of the text.
  explicit Lexer(std::string_view text) : rest_(text) {}

  Kind kind() const { return kind_; }
  std::string_view peek() const { return token_; }
  uint32_t line() const { return line_; }

  /// Returns the token, and moves on. The first call returns nothing.
  std::string_view next();
  bool accept(std::string_view token);
  void expect(std::string_view token);
  std::string_view expect(Kind kind, std::string_view description);
  /// With an optional minus sign.
  Number number();
  /// An integer from zero to `most`.
  uint64_t count(uint64_t most, std::string_view description);
  /// Drops all that is left of `line`.
  void skip_line(uint32_t line);

  [[noreturn]] void unexpected(std::string_view wanted) const;

 private:
  void skip_space();
  size_t measure_token();

  std::string_view rest_;
  std::string_view token_;
  Kind kind_ = Kind::kEnd;
  uint32_t line_ = 1;
};

}  // namespace tenure::sim::ptx
