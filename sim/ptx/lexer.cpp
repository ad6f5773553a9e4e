#include "sim/ptx/lexer.h"

#include <algorithm>
#include <bit>
#include <charconv>

#include "sim/ptx/rejection.h"

namespace tenure::sim::ptx {
namespace {

constexpr size_t kMostTokenBytes = 1 << 16;

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_letter(char c) { return (c | 0x20) >= 'a' && (c | 0x20) <= 'z'; }
bool is_name_part(char c) { return is_letter(c) || is_digit(c) || c == '_' || c == '$'; }

template <class T, class... Base>
std::optional<T> parse_whole(std::string_view text, Base... base) {
  T value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base...);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(value)
                                                                  : std::nullopt;
}

std::optional<Number> parse_number(std::string_view text) {
  const auto digits = [](std::string_view part, int base, Number::Kind kind = {}) {
    const std::optional<uint64_t> bits = parse_whole<uint64_t>(part, base);
    return bits ? std::optional(Number{*bits, kind}) : std::nullopt;
  };
  if (text.ends_with('U'))
    text.remove_suffix(1);
  switch (text.size() > 2 && text[0] == '0' ? text[1] | 0x20 : 0) {
    case 'x': return digits(text.substr(2), 16);
    case 'b': return digits(text.substr(2), 2);
    case 'f': return digits(text.substr(2), 16, Number::Kind::kSingle);
    case 'd': return digits(text.substr(2), 16, Number::Kind::kDouble);
    default: break;
  }
  if (text.find_first_of(".eE") == std::string_view::npos)
    return digits(text, text.starts_with('0') ? 8 : 10);
  const std::optional<double> value = parse_whole<double>(text);
  if (!value)
    return std::nullopt;
  return Number{std::bit_cast<uint64_t>(*value), Number::Kind::kDouble};
}

}  // namespace

std::string unescape(std::string_view text) {
  constexpr std::string_view kLetters = "bfnrt\"\\";
  constexpr std::string_view kMeanings = "\b\f\n\r\t\"\\";
  std::string bytes;
  for (size_t at = 0; at < text.size(); ++at) {
    bytes += text[at];
    if (text[at] != '\\' || at + 1 == text.size())
      continue;
    const std::string_view digits = text.substr(at + 1, 3);
    if (const std::optional<uint8_t> byte = parse_whole<uint8_t>(digits, 8)) {
      bytes.back() = static_cast<char>(*byte);
      at += digits.size();
    } else if (const size_t letter = kLetters.find(digits[0]); letter != std::string_view::npos) {
      bytes.back() = kMeanings[letter];
      ++at;
    }
  }
  return bytes;
}

void Lexer::skip_space() {
  constexpr std::string_view kLineEnds("\n\0", 2);
  while (!rest_.empty()) {
    size_t length = 1;
    if (rest_[0] == '\n' || rest_[0] == '\0') {
      ++line_;
    } else if (rest_.starts_with("//")) {
      length = std::min(rest_.find_first_of(kLineEnds), rest_.size());
    } else if (rest_.starts_with("/*")) {
      length = rest_.find("*/", 2);
      if (length == std::string_view::npos)
        reject("a comment does not end");
      length += 2;
      line_ += std::ranges::count(rest_.substr(0, length), '\n');
    } else if (rest_[0] != ' ' && rest_[0] != '\t' && rest_[0] != '\r') {
      return;
    }
    rest_.remove_prefix(length);
  }
}

size_t Lexer::measure_token() {
  const auto at = [&](size_t i) { return i < rest_.size() ? rest_[i] : '\0'; };
  const char first = rest_[0];
  size_t end = 1;
  if (first == '"') {
    kind_ = Kind::kString;
    for (; at(end) != '"'; end += at(end) == '\\' ? 2 : 1)
      if (at(end) == '\0' || at(end) == '\n')
        reject("a string does not end");
    return end + 1;
  }
  if (is_digit(first)) {
    kind_ = Kind::kNumber;
    const bool is_decimal = first != '0' || !is_letter(at(1));
    while (is_name_part(at(end)) || at(end) == '.' ||
           (is_decimal && (at(end - 1) | 0x20) == 'e' && (at(end) == '-' || at(end) == '+')))
      ++end;
  } else if (first == '.') {
    kind_ = Kind::kDirective;
    while (is_name_part(at(end)))
      ++end;
  } else if (is_name_part(first) || first == '%') {
    // An opcode takes its modifiers along, and a special register its component.
    kind_ = Kind::kWord;
    while (is_name_part(at(end)) || at(end) == '.' || (at(end) == ':' && at(end + 1) == ':'))
      end += at(end) == ':' ? 2 : 1;
  } else if (first > ' ' && first < 0x7F) {
    kind_ = Kind::kPunctuation;
  } else {
    reject("the byte {:#04x} is not text", static_cast<uint8_t>(first));
  }
  return end;
}

std::string_view Lexer::next() {
  const std::string_view taken = token_;
  skip_space();
  kind_ = Kind::kEnd;
  token_ = rest_.substr(0, rest_.empty() ? 0 : measure_token());
  if (token_.size() > kMostTokenBytes)
    reject("a token is longer than the limit of {} bytes", kMostTokenBytes);
  rest_.remove_prefix(token_.size());
  return taken;
}

bool Lexer::accept(std::string_view token) {
  if (token_ != token)
    return false;
  next();
  return true;
}

void Lexer::expect(std::string_view token) {
  if (!accept(token))
    unexpected(fmt::format("'{}'", token));
}

std::string_view Lexer::expect(Kind kind, std::string_view description) {
  if (kind_ != kind)
    unexpected(description);
  return next();
}

Number Lexer::number() {
  const bool negative = accept("-");
  std::optional<Number> value = kind_ == Kind::kNumber ? parse_number(token_) : std::nullopt;
  if (!value)
    unexpected("a number");
  next();
  if (negative && value->kind == Number::Kind::kInteger)
    value->bits = -value->bits;
  else if (negative)
    value->bits ^= uint64_t{1} << (value->kind == Number::Kind::kSingle ? 31 : 63);
  return *value;
}

uint64_t Lexer::count(uint64_t most, std::string_view description) {
  const Number value = number();
  if (value.kind != Number::Kind::kInteger || value.bits > most)
    reject("{} must be a whole number up to the limit of {}", description, most);
  return value.bits;
}

void Lexer::skip_line(uint32_t line) {
  while (line_ == line && kind_ != Kind::kEnd)
    next();
}

void Lexer::unexpected(std::string_view wanted) const {
  if (kind_ == Kind::kEnd)
    reject("expected {}, but the text ends", wanted);
  reject("expected {}, not '{}'", wanted, token_.substr(0, 80));
}

}  // namespace tenure::sim::ptx
