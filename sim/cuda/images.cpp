#include "sim/cuda/images.h"

#include <cstdio>
#include <cstring>

#include "common/os/messages.h"
#include "sim/core/elf.h"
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

ptx::Image parse(const void* data, int architecture, const ErrorLog& log) {
  if (ElfImage::has_magic(data))
    return log.unwrap(ElfImage::measure(data).and_then(ptx::read_cubin), CUDA_ERROR_INVALID_IMAGE);
  if (ptx::is_fat_binary(data))
    return log.unwrap(ptx::read_fat_binary(ptx::measure_fat_binary(data), architecture),
                      CUDA_ERROR_NO_BINARY_FOR_GPU);
  return log.unwrap(ptx::read_text(static_cast<const char*>(data)), CUDA_ERROR_INVALID_PTX);
}

}  // namespace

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

RegisterCounts read_register_counts(const void* data) {
  /// How each record of .nv.info begins. Only one format has a payload.
  struct Record {
    uint8_t format;
    uint8_t attribute;
    uint16_t payload_bytes;
    uint32_t symbol;
    uint32_t value;
  };
  constexpr uint8_t kSizedFormat = 4;
  constexpr uint8_t kRegisterCount = 0x2f;

  RegisterCounts counts;
  if (!ElfImage::has_magic(data))
    return counts;
  const ElfImage cubin = *ElfImage::measure(data).and_then(ElfImage::read);
  const std::vector<ElfImage::Symbol> symbols = cubin.symbols(SHT_SYMTAB);
  for (const ElfImage::Section& section : cubin.sections()) {
    const Elf64_Shdr& header = section.header;
    if (section.name != ".nv.info" || header.sh_offset > cubin.bytes().size())
      continue;
    const Bytes records = cubin.bytes().subspan(header.sh_offset);
    for (size_t at = 0; at + sizeof(Record) <= std::min(header.sh_size, records.size());) {
      Record record{};
      std::memcpy(&record, &records[at], sizeof record);
      if (record.attribute == kRegisterCount && record.symbol < symbols.size())
        counts.emplace(symbols[record.symbol].name, std::min(record.value, 255U));
      at += offsetof(Record, symbol) + (record.format == kSizedFormat ? record.payload_bytes : 0);
    }
  }
  return counts;
}

}  // namespace tenure::sim::cuda
