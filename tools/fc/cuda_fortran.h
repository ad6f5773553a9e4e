#pragma once

// Builds CUDA Fortran for libtenure_cuda_fortran.so. flang 22's driver cannot, so its passes are
// chained here. An object carries its device code as IR, and the link makes one image of all that.

#include <filesystem>

#include "tools/cc/request.h"
#include "tools/fc/arguments.h"

namespace tenure::fc {

class CudaFortran {
 public:
  /// Whether a source is CUDA Fortran, or an object or archive was made from one.
  static bool is_asked_for(const cc::Request& request);
  /// Fails with what the machine lacks.
  static Result<CudaFortran> prepare(const std::filesystem::path& flang,
                                     const cc::Request& request);

  /// It may replace this process, and leaves files in `folder`, which is the caller's to remove.
  Result<int> build(const std::filesystem::path& folder) const;

 private:
  CudaFortran(const std::filesystem::path& flang, const cc::Request& request);

  /// Runs one of LLVM's programs on `input`.
  Result<std::string> filter(Words command, std::string_view input) const;
  Result<std::string> lower(const Arguments::Source& source,
                            const std::filesystem::path& folder) const;
  Status compile(const Arguments::Source& source, const std::filesystem::path& folder,
                 const std::filesystem::path& object) const;
  Result<std::string> make_image(const Words& inputs, const std::filesystem::path& folder) const;

  std::filesystem::path tools_;
  /// Empty if there is no CUDA toolkit.
  std::filesystem::path mathematics_;
  Arguments arguments_;
};

}  // namespace tenure::fc
