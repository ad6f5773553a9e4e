#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace tenure::rpc {

/// The arguments of a GPU's call of printf.
class FormatArguments {
 public:
  /// The next one, which has 4 or 8 bytes.
  virtual uint64_t take(size_t bytes) = 0;
  /// The string that an argument points to.
  virtual std::string text_at(uint64_t address) = 0;

 protected:
  ~FormatArguments() = default;
};

/// What printf would write. A GPU's long double is a double, and what is no conversion that takes a
/// value, %n included, is copied as it stands.
std::string c_format(std::string_view format, FormatArguments& arguments);

}  // namespace tenure::rpc
