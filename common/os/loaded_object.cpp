#include "common/os/loaded_object.h"

#include <dlfcn.h>
#include <link.h>
#include <sys/auxv.h>
#include <unwind.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <span>

namespace tenure {
namespace {

using Segment = ElfW(Phdr);
using DynamicEntry = ElfW(Dyn);

struct Segments {
  Range memory_of(const Segment& segment) const {
    return {bias + segment.p_vaddr, bias + segment.p_vaddr + segment.p_memsz};
  }

  const char* path;
  HostAddress bias;
  std::span<const Segment> all;
  Range memory{UINTPTR_MAX, 0};
};

std::optional<Segments> segments_around(HostAddress address) {
  struct Search {
    HostAddress address;
    std::optional<Segments> found;
  } search{address};
  dl_iterate_phdr(
      [](dl_phdr_info* info, size_t, void* data) {
        Search& search = *static_cast<Search*>(data);
        Segments object{info->dlpi_name, info->dlpi_addr, {info->dlpi_phdr, info->dlpi_phnum}};
        for (const Segment& segment : object.all)
          if (const Range memory = object.memory_of(segment); segment.p_type == PT_LOAD)
            object.memory = {std::min(object.memory.begin, memory.begin),
                             std::max(object.memory.end, memory.end)};
        if (object.memory.contains(search.address))
          search.found = object;
        return static_cast<int>(search.found.has_value());
      },
      &search);
  return search.found;
}

void read_names(const DynamicEntry* entries, HostAddress bias, LoadedObject& object) {
  HostAddress strings = 0;
  for (const DynamicEntry* entry = entries; entry->d_tag != DT_NULL; ++entry)
    if (entry->d_tag == DT_STRTAB)
      strings = entry->d_un.d_ptr;
  // The loader relocates the entry unless the section is read-only.
  if (!object.memory.contains(strings))
    strings += bias;
  for (const DynamicEntry* entry = entries; entry->d_tag != DT_NULL; ++entry) {
    const auto* name = static_cast<const char*>(as_pointer(strings + entry->d_un.d_val));
    if (entry->d_tag == DT_NEEDED)
      object.needed.emplace_back(name);
    else if (entry->d_tag == DT_SONAME)
      object.soname = name;
  }
}

/// Calls `visit(frame)` for this thread's callers, innermost first, while it answers true.
template <class Visit>
void for_each_caller(Visit visit) {
  const auto step = [](_Unwind_Context* frame, void* data) {
    return (*static_cast<Visit*>(data))(frame) ? _URC_NO_REASON : _URC_END_OF_STACK;
  };
  _Unwind_Backtrace(step, &visit);
}

/// Where the loader's own code is among this thread's callers.
struct LoaderFrames {
  LoaderFrames() {
    const Range loader = segments_around(getauxval(AT_BASE)).value_or(Segments()).memory;
    for_each_caller([&](_Unwind_Context* frame) {
      if (const HostAddress address = _Unwind_GetIP(frame))
        is_outermost = loader.contains(address);
      is_any |= is_outermost;
      return true;
    });
  }

  bool is_any = false;
  bool is_outermost = false;
};

}  // namespace

std::optional<LoadedObject> LoadedObject::containing(const void* address) {
  const std::optional<Segments> segments = segments_around(host_address(address));
  if (!segments)
    return std::nullopt;
  LoadedObject object{segments->path, segments->memory};
  for (const Segment& segment : segments->all)
    if (segment.p_type == PT_DYNAMIC)
      read_names(static_cast<const DynamicEntry*>(as_pointer(segments->memory_of(segment).begin)),
                 segments->bias, object);
  return object;
}

std::string LoadedObject::name() const { return is_program() ? program_invocation_name : path; }

bool is_read_only(HostAddress address) {
  const std::optional<Segments> object = segments_around(address);
  return object && std::ranges::any_of(object->all, [&](const Segment& segment) {
           return object->memory_of(segment).contains(address) &&
                  (segment.p_type == PT_GNU_RELRO ||
                   (segment.p_type == PT_LOAD && (segment.p_flags & PF_W) == 0));
         });
}

bool called_during_start_up() { return LoaderFrames().is_outermost; }

bool called_from_exit() {
  bool found = false;
  for_each_caller([&](_Unwind_Context* frame) {
    const _Unwind_Ptr function = _Unwind_GetRegionStart(frame);
    found = function == reinterpret_cast<_Unwind_Ptr>(&std::exit);
    return !found && function != reinterpret_cast<_Unwind_Ptr>(&dlclose);
  });
  return found;
}

std::unique_lock<std::mutex> lock_unless_loading(std::mutex& mutex) {
  std::unique_lock lock(mutex, std::try_to_lock);
  if (lock)
    return lock;
  // At start-up the loader takes no lock.
  if (const LoaderFrames frames; !frames.is_any || frames.is_outermost)
    lock.lock();
  return lock;
}

}  // namespace tenure
