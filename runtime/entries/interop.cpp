// The interop construct, and the routines that read an omp_interop_t.

#include <array>
#include <memory>

#include "runtime/devices.h"
#include "runtime/entries/exported.h"
#include "runtime/libomp.h"
#include "runtime/policy.h"
#include "runtime/queue.h"

namespace tenure::runtime {
namespace {

constexpr int32_t kTargetSync = 2;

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

/// The identifiers of OpenMP's Additional Definitions, by PluginKind.
struct Foreign {
  int runtime;
  const char* runtime_name;
  int vendor;
  const char* vendor_name;
};
constexpr Foreign kForeign[] = {
    {0, "none", 0, "unknown"}, {2, "cuda_driver", 11, "nvidia"}, {7, "hsa", 1, "amd"}};

struct ReleaseStream {
  using Handle = tgt_async_info*;
  static constexpr Resource kKind = Resource::kStream;
  Status operator()(tgt_async_info* async) const {
    return device->plugin().check(device->plugin().release_async_info(device->number(), async));
  }
  const Device* device = nullptr;
};

/// What an omp_interop_t points to.
class Interop {
 public:
  static Result<std::unique_ptr<Interop>> create(Device& device, bool has_stream) {
    TENURE_TRY(device.start());
    const Plugin& plugin = device.plugin();
    auto interop = std::make_unique<Interop>(device);
    const char* reason = nullptr;
    TENURE_TRY(plugin.check(plugin.init_device_info(device.number(), &interop->handles_, &reason)));
    if (has_stream) {
      tgt_async_info* async = nullptr;
      TENURE_TRY(plugin.check(plugin.init_async_info(device.number(), &async)));
      interop->stream_ = Owner<ReleaseStream>(async, {&device});
    }
    return interop;
  }

  explicit Interop(const Device& device) : device_(device) {}

  /// Waits through an event, since synchronising would give the stream back.
  Status wait() const {
    if (stream() == nullptr)
      return {};
    const Event event = TENURE_TRY(Queue::record_event(device_, *stream_.get()));
    return device_.plugin().check(device_.plugin().sync_event(device_.index(), event.get()));
  }

  /// By index in kProperties.
  std::optional<intptr_t> value(size_t index) const {
    const auto handle = [](const void* pointer) {
      return pointer != nullptr ? std::optional(reinterpret_cast<intptr_t>(pointer)) : std::nullopt;
    };
    const Foreign& foreign = kForeign[static_cast<int>(device_.plugin().kind)];
    // CUDA's first device is the handle 0.
    const bool is_gpu = device_.plugin().kind != PluginKind::kHost;
    return std::array<std::optional<intptr_t>, kProperties.size()>{
        foreign.runtime,
        handle(foreign.runtime_name),
        foreign.vendor,
        handle(foreign.vendor_name),
        device_.number(),
        std::nullopt,
        is_gpu ? std::optional(reinterpret_cast<intptr_t>(handles_.device)) : std::nullopt,
        handle(handles_.context),
        handle(stream())}[index];
  }

 private:
  void* stream() const { return stream_ ? stream_.get()->queue : nullptr; }

  const Device& device_;
  tgt_device_info handles_{};
  Owner<ReleaseStream> stream_;
};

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
  else if (value = interop->value(property - kProperties.data()); !value)
    code = kNoValue;
  if (result != nullptr)
    *result = code;
  return value.value_or(0);
}

[[noreturn]] void fail_interop(const Ident* ident, const Error& error) {
  const std::string location = location_of(source_of(ident));
  terminate(fmt::format("the interop construct{}{} failed: {}", location.empty() ? "" : " at ",
                        location, error.message));
}

}  // namespace

// `nowait` allows these to return early, and does not require it.

TENURE_EXPORT void __tgt_interop_init(const Ident* ident, int32_t thread, Interop** interop,
                                      int32_t type, int32_t device, int32_t count,
                                      libomp::Dependence* dependences) {
  libomp::wait_for(ident, thread, {dependences, static_cast<size_t>(count)});
  *interop = nullptr;
  DataEnvironment* environment =
      devices.find(device == kDefaultDevice ? libomp::default_device() : device);
  if (environment == nullptr)
    return;
  Result<std::unique_ptr<Interop>> created =
      Interop::create(environment->device(), type == kTargetSync);
  if (!created)
    fail_interop(ident, created.error());
  *interop = created->release();
}

TENURE_EXPORT void __tgt_interop_use(const Ident* ident, int32_t thread, Interop** interop, int32_t,
                                     int32_t count, libomp::Dependence* dependences) {
  libomp::wait_for(ident, thread, {dependences, static_cast<size_t>(count)});
  if (*interop == nullptr)
    return;
  if (const Status waited = (*interop)->wait(); !waited)
    fail_interop(ident, waited.error());
}

TENURE_EXPORT void __tgt_interop_destroy(const Ident* ident, int32_t thread, Interop** interop,
                                         int32_t device, int32_t count,
                                         libomp::Dependence* dependences) {
  __tgt_interop_use(ident, thread, interop, device, count, dependences);
  delete std::exchange(*interop, nullptr);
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
