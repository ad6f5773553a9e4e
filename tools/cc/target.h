#pragma once

#include <string>
#include <string_view>

#include "common/base/error.h"

namespace tenure::cc {

enum class Vendor { kHost, kNvidia, kAmd };

std::string_view triple_of(Vendor vendor);

/// A device to compile for.
struct Target {
  /// Takes nvidia, amd, host, or an architecture such as sm_90 or gfx90a:xnack+.
  static Result<Target> named(std::string_view name);
  /// The vendor's usual architecture. Any spelling of the triple that clang accepts will do.
  static Result<Target> of_triple(std::string_view triple);

  /// The architecture without AMD's features.
  std::string processor() const { return architecture.substr(0, architecture.find(':')); }
  bool operator==(const Target&) const = default;

  Vendor vendor;
  std::string architecture;
  /// As the user wrote it, for messages.
  std::string name;
};

}  // namespace tenure::cc
