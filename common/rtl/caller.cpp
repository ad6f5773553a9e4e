#include "common/rtl/caller.h"

#include <dlfcn.h>
#include <tenure/plugin_abi.h>

#include <atomic>
#include <utility>

#include "common/os/loaded_object.h"
#include "common/ownership/dynamic_library.h"

namespace tenure::rtl {
namespace {

using MappingRoutine = int(const void* host_address, int device_number);

constinit std::atomic<std::optional<LlvmVersion>> version{std::nullopt};
constinit std::atomic<int64_t> requirements = 0;
// Written before `version`.
constinit MappingRoutine* is_present = nullptr;
constinit MappingRoutine* disassociate = nullptr;

Failure refuse(std::string_view caller) {
  return fail(
      "{} is not a libomptarget that Tenure's plugins know: they serve LLVM's 14 to 18, and "
      "Tenure's own runtime (tenure run --runtime tenure)",
      caller);
}

/// The version of a libomptarget that loads plugins.
std::optional<LlvmVersion> version_of_soname(std::string_view soname) {
  constexpr std::pair<std::string_view, LlvmVersion> kKnown[] = {
      {"libomptarget.so", LlvmVersion::k14},
      {"libomptarget.so.15", LlvmVersion::k15},
      {"libomptarget.so.16", LlvmVersion::k16},
      {"libomptarget.so.17", LlvmVersion::k17},
      {"libomptarget.so.18.1", LlvmVersion::k18}};
  for (const auto& [known, known_version] : kKnown)
    if (known == soname)
      return known_version;
  return std::nullopt;
}

}  // namespace

Status identify_caller(const void* return_address) {
  const std::optional<LoadedObject> object = LoadedObject::containing(return_address);
  if (!object)
    return refuse("the caller");
  const std::optional<LlvmVersion> found = version_of_soname(object->soname);
  if (!found)
    return refuse(object->soname.empty() ? object->name() : object->soname);
  if (const std::optional<LlvmVersion> known = version) {
    if (known == found)
      return {};
    return fail(
        "libomptarget {} and {} are both in this process, and a plugin can serve only one: "
        "use tenure run --runtime tenure",
        static_cast<int>(*known), static_cast<int>(*found));
  }

  // Some builds of libomptarget can be unmapped with the last image, and then crash at exit.
  const auto library = DynamicLibrary::open(object->path, RTLD_NOLOAD | RTLD_NODELETE);
  if (!library)
    return fail(library.error(), "keeping libomptarget loaded: dlopen failed");
  is_present = library->find<MappingRoutine>("omp_target_is_present");
  disassociate = library->find<MappingRoutine>("omp_target_disassociate_ptr");
  // 13 has the soname of 14, and lacks what 14 added.
  if (found == LlvmVersion::k14 && disassociate != nullptr &&
      library->find<void>("__tgt_interop_init") == nullptr)
    return refuse("libomptarget 13 or older");
  version = found;
  return {};
}

LlvmVersion stock_version() { return version.load().value_or(LlvmVersion::k18); }

void set_requirements(int64_t flags) { requirements = flags; }

bool requires_unified_shared_memory() {
  return (requirements & TGT_REQUIRES_UNIFIED_SHARED_MEMORY) != 0;
}

void forget_mapping(const void* host_address, int device_number) {
  if (is_present != nullptr && disassociate != nullptr &&
      is_present(host_address, device_number) != 0)
    disassociate(host_address, device_number);
}

}  // namespace tenure::rtl
