#include "sim/cuda/images.h"

#include <cstdio>
#include <cstring>

#include "common/image/elf_file.h"
#include "common/image/fat_binary.h"
#include "common/os/messages.h"
#include "sim/ptx/fat_binary.h"

namespace tenure::sim::cuda {
namespace {

/// The newest PTX that a driver compiles: 84 for PTX 8.4.
int newest_ptx(int driver_version) {
  const int major = driver_version / 1000;
  const int minor = driver_version % 1000 / 10;
  // CUDA 12.6 brought no new PTX.
  return (major - 4) * 10 + minor - (major == 12 && minor >= 6 ? 1 : 0);
}

Error too_new(std::string_view what, int tenths, int driver_version) {
  return {fmt::format("{} {}.{} is newer than the driver, CUDA {}.{} (TENURE_SIM_CUDA_VERSION)",
                      what, tenths / 10, tenths % 10, driver_version / 1000,
                      driver_version % 1000 / 10)};
}

/// Machine code and the suffix f suit their own generation only, and the suffix a one architecture.
bool runs_on(const ptx::Image& image, int architecture) {
  if (image.toolkit == 0 && image.suffix == 0)
    return image.architecture <= architecture;
  const auto renamed = [](int number) { return number == 101 ? 110 : number; };
  const int built = renamed(image.architecture);
  const int device = renamed(architecture);
  return image.suffix == 'a' ? built == device : built <= device && built / 10 == device / 10;
}

Result<Bytes> measure_cubin(const std::byte* start) {
  constexpr uint64_t kMostBytes = uint64_t{1} << 30;
  const auto header = element<Elf64_Ehdr>(start, 0);
  uint64_t size = sizeof header;
  const auto cover = [&](uint64_t offset, uint64_t bytes) -> Status {
    if (offset > kMostBytes || bytes > kMostBytes - offset)
      return fail("the ELF file claims more than the limit of {} bytes", kMostBytes);
    size = std::max(size, offset + bytes);
    return {};
  };
  if (header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_machine != EM_CUDA)
    return fail("the ELF file is not a cubin");
  TENURE_TRY(cover(header.e_phoff, header.e_phnum * sizeof(Elf64_Phdr)));
  TENURE_TRY(cover(header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr)));
  for (size_t i = 0; i < header.e_shnum; ++i) {
    const auto section = element<Elf64_Shdr>(start + header.e_shoff, i);
    // Cubins have section types of their own that take no room, and they put the tables last.
    if (section.sh_type != SHT_NOBITS && section.sh_type < SHT_LOPROC)
      TENURE_TRY(cover(section.sh_offset, section.sh_size));
  }
  return Bytes(start, size);
}

ptx::Image parse(const void* data, int architecture, const ErrorLog& log) {
  const Bytes magic(static_cast<const std::byte*>(data),
                    strnlen(static_cast<const char*>(data), SELFMAG));
  if (ElfFile::has_magic(magic))
    return log.unwrap(measure_cubin(magic.data()).and_then(ptx::read_cubin),
                      CUDA_ERROR_INVALID_IMAGE);
  if (FatBinary::has_magic(magic))
    return log.unwrap(ptx::read_fat_binary(measure_fat_binary(magic.data()), architecture),
                      CUDA_ERROR_NO_BINARY_FOR_GPU);
  return log.unwrap(ptx::read_text(static_cast<const char*>(data)), CUDA_ERROR_INVALID_PTX);
}

}  // namespace

Bytes measure_fat_binary(const void* data) {
  constexpr size_t kHeaderSizeOffset = 6;
  const auto* const start = static_cast<const std::byte*>(data);
  return {start, element<uint16_t>(start + kHeaderSizeOffset, 0) + element<uint64_t>(start, 1)};
}

ErrorLog::ErrorLog(unsigned count, const CUjit_option* options, void** values) {
  require(count == 0 || (options != nullptr && values != nullptr));
  for (unsigned i = 0; i < count; ++i) {
    if (options[i] == CU_JIT_ERROR_LOG_BUFFER)
      buffer_ = static_cast<char*>(values[i]);
    else if (options[i] == CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES)
      size_ = &values[i];
  }
}

void ErrorLog::refuse(const Error& error, CUresult status) const {
  const std::string text = "the software GPU refuses the image: " + error.message;
  if (buffer_ != nullptr && size_ != nullptr && *size_ != nullptr) {
    std::snprintf(buffer_, static_cast<unsigned>(reinterpret_cast<uintptr_t>(*size_)), "%s",
                  text.c_str());
    *size_ = reinterpret_cast<void*>(std::strlen(buffer_));
  } else {
    print_error(text);
  }
  throw Refusal{error.kind == Error::Kind::kOutOfMemory ? CUDA_ERROR_OUT_OF_MEMORY : status};
}

ptx::Image read_image(const void* data, int architecture, int driver_version, const ErrorLog& log) {
  ptx::Image image = parse(data, architecture, log);
  if (image.toolkit != 0) {
    // A driver takes the machine code of all toolkits of its own major version.
    if (image.toolkit / 10 > driver_version / 1000)
      log.refuse(too_new("a cubin of CUDA", image.toolkit, driver_version),
                 CUDA_ERROR_INVALID_IMAGE);
    require(runs_on(image, architecture), CUDA_ERROR_NO_BINARY_FOR_GPU);
  } else if (image.ptx_version > newest_ptx(driver_version)) {
    log.refuse(too_new("PTX", image.ptx_version, driver_version),
               CUDA_ERROR_UNSUPPORTED_PTX_VERSION);
  } else if (!runs_on(image, architecture)) {
    log.refuse(
        {fmt::format("the PTX is for sm_{}{}, and the device is sm_{}", image.architecture,
                     std::string_view(&image.suffix, image.suffix != 0 ? 1 : 0), architecture)},
        CUDA_ERROR_INVALID_PTX);
  }
  return image;
}

}  // namespace tenure::sim::cuda
