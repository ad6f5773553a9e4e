#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/base/error.h"
#include "common/image/bitcode.h"
#include "common/image/elf_file.h"
#include "common/image/target.h"
#include "common/ownership/system.h"

namespace tenure {

/// Device code, recognised and checked. It views the caller's bytes, which must outlive it.
class Image {
 public:
  /// Bitcode must be compiled before it is loaded: see DeviceInfo::loadable_image.
  enum class Format { kElf, kPtx, kBitcode, kFatBinary };

  /// The target that the first bytes claim, however damaged the rest is.
  static Result<Target> identify(Bytes bytes);
  static Result<Image> parse(Bytes bytes, ElfFile::Symbols symbols = ElfFile::Symbols::kRead);
  /// The same, for an image that keeps its bytes alive.
  static Result<Image> adopt(std::shared_ptr<const std::string> bytes);

  Bytes bytes() const { return bytes_; }
  Target target() const { return target_; }
  Format format() const { return format_; }
  /// "x86_64", "sm_80", "sm_90a", or a target id such as "gfx90a:xnack+". Bitcode may name none.
  /// A fat binary has that of its oldest entry.
  const std::string& architecture() const { return architecture_; }
  /// Null unless the format is kElf.
  const ElfFile* elf() const { return elf_ ? &*elf_ : nullptr; }
  /// Null unless the format is kBitcode.
  const BitcodeHeader* bitcode() const { return bitcode_ ? &*bitcode_ : nullptr; }
  /// The names of the image's symbols that start with `prefix`, each once, in the image's order.
  std::vector<std::string> names_starting_with(std::string_view prefix) const;

 private:
  std::shared_ptr<const std::string> adopted_;
  Bytes bytes_;
  Target target_ = Target::kHost;
  Format format_ = Format::kPtx;
  std::string architecture_;
  std::optional<ElfFile> elf_;
  std::optional<BitcodeHeader> bitcode_;
};

}  // namespace tenure
