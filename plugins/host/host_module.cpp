#include "plugins/host/host_module.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <tenure/plugin_abi.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <unordered_map>

#include "common/openmp/device_numbering.h"
#include "common/openmp/indirect_calls.h"
#include "common/ownership/dynamic_library.h"
#include "plugins/host/host_driver.h"

namespace tenure::host {
namespace {

using LoadedImage = SharedObject<Resource::kModule>;

/// What omp_get_device_num is on each device. libomp's would give the host's number.
constexpr auto kGetDeviceNumber = []<int... kOrdinal>(std::integer_sequence<int, kOrdinal...>) {
  return std::array{+[] { return openmp::device_number_of(kOrdinal); }...};
}(std::make_integer_sequence<int, kMostDevices>());

int is_initial_device() { return 0; }

/// The address of our own version of a function that images import, or else 0.
uintptr_t replacement_for(std::string_view name, int ordinal) {
  if (name == "omp_get_device_num")
    return reinterpret_cast<uintptr_t>(kGetDeviceNumber[ordinal]);
  if (name == "omp_is_initial_device")
    return reinterpret_cast<uintptr_t>(is_initial_device);
  if (name == "__llvm_omp_indirect_call_lookup")
    return reinterpret_cast<uintptr_t>(openmp::HostIndirectCalls::look_up);
  return 0;
}

/// A copy of the image that the loader will bind as a device needs. A hidden symbol binds within
/// its object, so the image uses its own globals even where the host's library exports the same
/// names. And an import that is made hidden and absolute binds to the address that we give.
std::vector<std::byte> bind_to_device(const ElfFile& elf, int ordinal) {
  std::vector<std::byte> copy(elf.bytes().begin(), elf.bytes().end());
  for (const ElfFile::Symbol& symbol : elf.dynamic_symbols()) {
    Elf64_Sym entry = symbol.entry;
    if (!symbol.is_defined()) {
      entry.st_shndx = SHN_ABS;
      entry.st_value = replacement_for(symbol.name, ordinal);
      if (entry.st_value == 0)
        continue;
    }
    entry.st_other = STV_HIDDEN;
    std::memcpy(&copy[symbol.file_offset], &entry, sizeof entry);
  }
  return copy;
}

/// gdb opens the path itself, and under /proc/self it would block on a pipe of its own.
std::string path_of(const Descriptor& file) {
  std::string path = fmt::format("/proc/{}/fd/{}", getpid(), file.get());
  // That folder is empty once the main thread has called pthread_exit.
  if (access(path.c_str(), F_OK) != 0)
    path = fmt::format("/proc/{}/task/{}/fd/{}", getpid(), gettid(), file.get());
  return path;
}

/// The loader knows objects by name, and keeps some after they are closed. Given such a name it
/// would hand back the old object.
Result<Descriptor> with_unused_path(Descriptor file) {
  while (DynamicLibrary::open(path_of(file), RTLD_NOLOAD)) {
    const int moved = fcntl(file.get(), F_DUPFD_CLOEXEC, file.get() + 1);
    if (moved < 0)
      return fail_with_errno("fcntl");
    file = Descriptor(moved);
  }
  return file;
}

class Module final : public backend::Module {
 public:
  Module(Descriptor file, LoadedImage object, const ElfFile& elf)
      : file_(std::move(file)), object_(std::move(object)) {
    const link_map* map = nullptr;
    dlinfo(object_.handle(), RTLD_DI_LINKMAP, &map);
    const DeviceAddress base(map->l_addr);
    for (const ElfFile::Symbol& symbol : elf.dynamic_symbols())
      if (symbol.is_defined() && is_loaded(elf, symbol.entry.st_value, symbol.entry.st_size))
        symbols_.try_emplace(std::string(symbol.name), base + symbol.entry.st_value,
                             symbol.entry.st_size);
    add_entries(elf, base);
  }

  Result<std::unique_ptr<backend::Kernel>> find_kernel(const std::string& name) override {
    const auto found = symbols_.find(name);
    if (found == symbols_.end())
      return nullptr;
    return std::make_unique<Kernel>(name,
                                    reinterpret_cast<Function*>(found->second.start.pointer()));
  }

  Result<std::optional<DeviceRange>> find_global(const std::string& name) override {
    const auto found = symbols_.find(name);
    return found != symbols_.end() ? std::optional(found->second) : std::nullopt;
  }

 private:
  /// Whether the loader mapped these bytes, given by their address in the file.
  static bool is_loaded(const ElfFile& elf, uint64_t address, uint64_t size) {
    return std::ranges::any_of(elf.segments(), [&](const Elf64_Phdr& segment) {
      const uint64_t offset = address - segment.p_vaddr;
      return segment.p_type == PT_LOAD && offset <= segment.p_memsz &&
             size <= segment.p_memsz - offset;
    });
  }

  /// clang 14 exports neither constructors nor static variables, but lists them in the image.
  void add_entries(const ElfFile& elf, DeviceAddress base) {
    const ElfFile::Section* section = elf.find_section("omp_offloading_entries");
    if (section == nullptr || !is_loaded(elf, section->header.sh_addr, section->header.sh_size))
      return;
    const auto* first =
        reinterpret_cast<const tgt_entry*>((base + section->header.sh_addr).pointer());
    for (const tgt_entry& entry : std::span(first, section->header.sh_size / sizeof(tgt_entry)))
      if (is_loaded(elf, DeviceAddress(entry.name).value() - base.value(), 1))
        symbols_.try_emplace(entry.name, DeviceAddress(entry.address), entry.size);
  }

  /// Open for as long as the object, so that its path stays its own and a debugger can read it.
  Descriptor file_;
  LoadedImage object_;
  std::unordered_map<std::string, DeviceRange> symbols_;
};

}  // namespace

Result<std::unique_ptr<backend::Module>> load_module(const ElfFile& elf, int ordinal) {
  Descriptor file = TENURE_TRY(with_unused_path(
      TENURE_TRY(create_memory_file("tenure-image", bind_to_device(elf, ordinal)))));
  Result<LoadedImage> object = LoadedImage::open(path_of(file));
  if (!object)
    return fail(object.error(), "dlopen failed");
  return std::make_unique<Module>(std::move(file), std::move(*object), elf);
}

}  // namespace tenure::host
