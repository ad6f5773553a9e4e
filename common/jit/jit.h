#pragma once

#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>

#include "common/base/error.h"
#include "common/image/image.h"

namespace tenure {

/// Turns bitcode images into what a driver loads, with LLVM's tools as child processes. It keeps
/// the latest results, so an image is compiled once for each architecture. Thread-safe.
class Jit {
 public:
  /// The image in `bytes`, compiled if it is bitcode. A compiled image owns its bytes.
  Result<Image> loadable_image(Bytes bytes, std::string_view device_architecture);

 private:
  struct Compilation {
    std::string bitcode;
    std::string processor;
    /// Held while the tools run, so that others who want this result wait for it.
    std::mutex running;
    std::shared_ptr<const std::string> code;
  };

  static constexpr size_t kMostKeptBitcode = size_t{32} << 20;

  std::shared_ptr<Compilation> find_or_add(std::string_view bitcode, const std::string& processor);

  std::mutex mutex_;
  std::list<std::shared_ptr<Compilation>> latest_first_;
  size_t kept_bitcode_ = 0;
};

}  // namespace tenure
