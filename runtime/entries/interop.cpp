// The interop construct, and the routines that read an omp_interop_t.

#include <array>

#include "common/base/source_text.h"
#include "common/openmp/libomp.h"
#include "runtime/compiler_abi.h"
#include "runtime/devices.h"
#include "runtime/entries/exported.h"
#include "runtime/interop.h"
#include "runtime/policy.h"

namespace tenure::runtime {
namespace {

constexpr int32_t kTargetSync = 1;

/// omp_interop_rc_t.
enum Code {
  kNoValue = 1,
  kSuccess = 0,
  kEmpty = -1,
  kOutOfRange = -2,
  kInt = -3,
  kPointer = -4,
  kText = -5,
  kOther = -6
};

/// omp_interop_property_t counts down from -1 through these.
struct Property {
  const char* name;
  Code type;
};
constexpr std::array<Property, 9> kProperties{{{"fr_id", kInt},
                                               {"fr_name", kText},
                                               {"vendor", kInt},
                                               {"vendor_name", kText},
                                               {"device_num", kInt},
                                               {"platform", kPointer},
                                               {"device", kPointer},
                                               {"device_context", kPointer},
                                               {"targetsync", kPointer}}};

/// The identifiers of OpenMP's Additional Definitions, by Target.
struct Foreign {
  int runtime;
  const char* runtime_name;
  int vendor;
  const char* vendor_name;
};
constexpr Foreign kForeign[] = {
    {0, "none", 0, "unknown"}, {2, "cuda_driver", 11, "nvidia"}, {7, "hsa", 1, "amd"}};

/// By index in kProperties.
std::optional<intptr_t> value_of(const Interop& interop, size_t index) {
  const auto handle = [](const void* pointer) {
    return pointer != nullptr ? std::optional(reinterpret_cast<intptr_t>(pointer)) : std::nullopt;
  };
  const Target target = interop.environment().plugin().description().target;
  const Foreign& foreign = kForeign[static_cast<int>(target)];
  return std::array<std::optional<intptr_t>, kProperties.size()>{
      foreign.runtime, handle(foreign.runtime_name), foreign.vendor, handle(foreign.vendor_name),
      interop.environment().number(), std::nullopt,
      // CUDA's first device is the handle 0.
      target != Target::kHost ? std::optional(reinterpret_cast<intptr_t>(interop.handles().device))
                              : std::nullopt,
      handle(interop.handles().context), handle(interop.stream_handle())}[index];
}

const Property* find_property(int id) {
  return id < 0 && id >= -std::ssize(kProperties) ? &kProperties[-1 - id] : nullptr;
}

intptr_t read_property(const Interop* interop, int id, Code type, int* result) {
  const Property* property = find_property(id);
  std::optional<intptr_t> value;
  Code code = kSuccess;
  if (interop == nullptr)
    code = kEmpty;
  else if (property == nullptr)
    code = kOutOfRange;
  else if (property->type != type)
    code = property->type;
  else if (value = value_of(*interop, property - kProperties.data()); !value)
    code = kNoValue;
  if (result != nullptr)
    *result = code;
  return value.value_or(0);
}

template <class T>
T or_terminate(const Ident* ident, Result<T> result) {
  if (!result) {
    const std::string location = location_of(source_of(ident));
    terminate(fmt::format("the interop construct{}{} failed: {}", location.empty() ? "" : " at ",
                          location, result.error().message));
  }
  return detail::take_value(result);
}

/// What the entries of OpenMP 6.0 get of the construct.
struct Context {
  static constexpr uint32_t kImplicit = 1;

  uint32_t version;
  uint32_t flags;
  int32_t thread;
};

struct Dependences {
  int32_t count;
  int32_t unaliased_count;
  libomp::Dependence* list;
  libomp::Dependence* unaliased_list;
};

void wait_for(const Ident* ident, int32_t thread, const Dependences* dependences) {
  if (dependences == nullptr)
    return;
  libomp::wait_for(ident, thread, {dependences->list, static_cast<size_t>(dependences->count)});
  libomp::wait_for(
      ident, thread,
      {dependences->unaliased_list, static_cast<size_t>(dependences->unaliased_count)});
}

}  // namespace

// `nowait` allows these to return early, and does not require it. Each device has one foreign
// runtime, so preferences change nothing.

TENURE_EXPORT Interop* __tgt_interop_get(const Ident* ident, int32_t type, int64_t device, int32_t,
                                         const void*, const Context* context,
                                         const Dependences* dependences) {
  wait_for(ident, context->thread, dependences);
  DataEnvironment* environment =
      devices.find(device == kDefaultDevice ? libomp::default_device() : device);
  if (environment == nullptr)
    return nullptr;
  const bool has_stream = type >= kTargetSync;
  return or_terminate(ident, (context->flags & Context::kImplicit) != 0
                                 ? Interop::implicit(*environment, has_stream, context->thread)
                                 : Interop::create(*environment, has_stream));
}

TENURE_EXPORT int __tgt_interop_use60(const Ident* ident, Interop* interop, const Context* context,
                                      const Dependences* dependences) {
  wait_for(ident, context->thread, dependences);
  if (interop == nullptr)
    return TGT_FAILURE;
  or_terminate(ident, interop->wait());
  return TGT_SUCCESS;
}

TENURE_EXPORT int __tgt_interop_release(const Ident* ident, Interop* interop,
                                        const Context* context, const Dependences* dependences) {
  wait_for(ident, context->thread, dependences);
  if (interop == nullptr)
    return TGT_FAILURE;
  or_terminate(ident, interop->release());
  return TGT_SUCCESS;
}

TENURE_EXPORT int ompx_interop_add_completion_callback(Interop* interop, Interop::Callback callback,
                                                       void* data) {
  if (interop == nullptr || callback == nullptr)
    return kOther;
  interop->call_after_wait(callback, data);
  return kSuccess;
}

/// libomp calls this at a taskwait or a barrier.
TENURE_EXPORT void __tgt_target_sync(const Ident* ident, int32_t thread, void*, void*) {
  or_terminate(ident, Interop::wait_for_implicit(thread));
}

// The entries of OpenMP 5.1, whose types count from 1.

TENURE_EXPORT void __tgt_interop_init(const Ident* ident, int32_t thread, Interop** interop,
                                      int32_t type, int32_t device, int32_t count,
                                      libomp::Dependence* list) {
  const Context context{.thread = thread};
  const Dependences dependences{.count = count, .list = list};
  *interop = __tgt_interop_get(ident, type - 1, device, 0, nullptr, &context, &dependences);
}

TENURE_EXPORT void __tgt_interop_use(const Ident* ident, int32_t thread, Interop** interop, int32_t,
                                     int32_t count, libomp::Dependence* list) {
  const Context context{.thread = thread};
  const Dependences dependences{.count = count, .list = list};
  __tgt_interop_use60(ident, *interop, &context, &dependences);
}

TENURE_EXPORT void __tgt_interop_destroy(const Ident* ident, int32_t thread, Interop** interop,
                                         int32_t, int32_t count, libomp::Dependence* list) {
  const Context context{.thread = thread};
  const Dependences dependences{.count = count, .list = list};
  __tgt_interop_release(ident, *interop, &context, &dependences);
  *interop = nullptr;
}

TENURE_EXPORT intptr_t omp_get_interop_int(const Interop* interop, int id, int* result) {
  return read_property(interop, id, kInt, result);
}
TENURE_EXPORT_FOR_LIBOMP(omp_get_interop_int);

TENURE_EXPORT void* omp_get_interop_ptr(const Interop* interop, int id, int* result) {
  return reinterpret_cast<void*>(read_property(interop, id, kPointer, result));
}
TENURE_EXPORT_FOR_LIBOMP(omp_get_interop_ptr);

TENURE_EXPORT const char* omp_get_interop_str(const Interop* interop, int id, int* result) {
  return reinterpret_cast<const char*>(read_property(interop, id, kText, result));
}
TENURE_EXPORT_FOR_LIBOMP(omp_get_interop_str);

TENURE_EXPORT const char* omp_get_interop_name(const Interop*, int id) {
  const Property* property = find_property(id);
  return property != nullptr ? property->name : nullptr;
}
TENURE_EXPORT_FOR_LIBOMP(omp_get_interop_name);

TENURE_EXPORT const char* omp_get_interop_type_desc(const Interop*, int id) {
  constexpr const char* kTypeNames[] = {"int", "void *", "const char *"};
  const Property* property = find_property(id);
  return property != nullptr ? kTypeNames[kInt - property->type] : nullptr;
}
TENURE_EXPORT_FOR_LIBOMP(omp_get_interop_type_desc);

TENURE_EXPORT const char* omp_get_interop_rc_desc(const Interop*, int code) {
  constexpr const char* kDescriptions[] = {
      "the property has no value",      "success",
      "the object is omp_interop_none", "there is no such property",
      "the property is an integer",     "the property is a pointer",
      "the property is a string",       "another error"};
  return code <= kNoValue && code >= kOther ? kDescriptions[kNoValue - code] : nullptr;
}
TENURE_EXPORT_FOR_LIBOMP(omp_get_interop_rc_desc);

}  // namespace tenure::runtime
