#include "runtime/loaded_object.h"

#include <link.h>
#include <sys/auxv.h>
#include <unwind.h>

#include <cerrno>
#include <span>

#include "common/base/libomptarget_version.h"

namespace tenure::runtime {
namespace {

std::optional<int> needed_libomptarget(const ElfW(Dyn) * dynamic, const LoadedObject& object,
                                       HostAddress bias) {
  HostAddress strings = 0;
  for (const ElfW(Dyn)* entry = dynamic; entry->d_tag != DT_NULL; ++entry)
    if (entry->d_tag == DT_STRTAB)
      strings = entry->d_un.d_ptr;
  // The loader relocates the entry unless the section is read-only.
  if (!object.memory.contains(strings))
    strings += bias;
  for (const ElfW(Dyn)* entry = dynamic; entry->d_tag != DT_NULL; ++entry)
    if (entry->d_tag == DT_NEEDED)
      if (const std::optional<int> version = libomptarget_version(
              static_cast<const char*>(as_pointer(strings + entry->d_un.d_val))))
        return version;
  return std::nullopt;
}

}  // namespace

std::optional<LoadedObject> LoadedObject::containing(const void* address) {
  struct Search {
    HostAddress address;
    std::optional<LoadedObject> found;
  } search{host_address(address)};

  dl_iterate_phdr(
      [](dl_phdr_info* info, size_t, void* data) {
        Search& search = *static_cast<Search*>(data);
        Range memory{UINTPTR_MAX, 0};
        const ElfW(Dyn)* dynamic = nullptr;
        for (const ElfW(Phdr) & segment : std::span(info->dlpi_phdr, info->dlpi_phnum)) {
          const HostAddress begin = info->dlpi_addr + segment.p_vaddr;
          if (segment.p_type == PT_LOAD)
            memory = {std::min(memory.begin, begin), std::max(memory.end, begin + segment.p_memsz)};
          else if (segment.p_type == PT_DYNAMIC)
            dynamic = static_cast<const ElfW(Dyn)*>(as_pointer(begin));
        }
        if (!memory.contains(search.address))
          return 0;
        LoadedObject& object = search.found.emplace(LoadedObject{info->dlpi_name, memory});
        if (dynamic != nullptr)
          object.llvm_version = needed_libomptarget(dynamic, object, info->dlpi_addr);
        return 1;
      },
      &search);
  return search.found;
}

bool called_during_start_up() {
  // Only then is the outermost frame the loader's own.
  HostAddress outermost = 0;
  _Unwind_Backtrace(
      [](_Unwind_Context* frame, void* result) {
        if (const HostAddress address = _Unwind_GetIP(frame))
          *static_cast<HostAddress*>(result) = address;
        return _URC_NO_REASON;
      },
      &outermost);
  const auto loader = LoadedObject::containing(as_pointer(HostAddress{getauxval(AT_BASE)}));
  return loader && loader->memory.contains(outermost);
}

std::string LoadedObject::name() const { return is_program() ? program_invocation_name : path; }

}  // namespace tenure::runtime
