#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "common/base/error.h"
#include "tools/cc/target.h"

namespace tenure::cc {

enum class Language { kC, kCxx, kFortran };
enum class DeviceRuntime { kLlvm, kTenure };

/// Gives an environment variable's value, or nothing if it is unset or empty.
using Variables = std::function<std::optional<std::string>(const char* name)>;

/// What `tenure cc` has been asked, by its words and by the environment.
struct Request {
  /// The first word is the command. A project's own flags for devices are taken as a way to say
  /// --for, since two sets of them would clash.
  static Result<Request> parse(std::span<const std::string> words, const Variables& variable);

  /// Which of these flags comes last among the compiler's arguments; empty if none is there.
  std::string_view last_of(std::initializer_list<std::string_view> flags) const;
  /// The -O flag that counts; empty if there is none.
  std::string_view optimisation() const;
  /// False for a question such as -v, which flags for the linker would turn into a link.
  bool has_inputs() const;
  /// False for that too, and for a command that only links.
  bool has_sources() const;

  Language language = Language::kC;
  /// No two have one architecture. Empty leaves the choice open, as do the next three.
  std::vector<Target> targets;
  std::optional<std::string> compiler;
  std::optional<DeviceRuntime> device_runtime;
  std::optional<std::string> fortran_compiler;
  bool is_for_checking = false;
  bool prints_flags = false;
  /// Where to look first; they may be empty.
  std::filesystem::path cuda_toolkit;
  std::filesystem::path rocm_bitcode;
  /// All the rest, for the compiler.
  std::vector<std::string> arguments;
};

}  // namespace tenure::cc
