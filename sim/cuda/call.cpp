#include "sim/cuda/call.h"

#include "sim/driver_support/checks.h"

namespace tenure::sim::cuda {
namespace {

thread_local constinit bool is_in_callback = false;

}  // namespace

void call_back(const Past& past, const std::function<void()>& callback) {
  host_saw(Library::instance().driver, past);
  is_in_callback = true;
  callback();
  is_in_callback = false;
}

Call::Call(const char* name, Needs needs) : name_(name) {
  switch (library.driver.admit(name)) {
    case Admission::kProceed: break;
    case Admission::kShutDown: throw Refusal{CUDA_ERROR_DEINITIALIZED};
    case Admission::kForked: throw Refusal{CUDA_ERROR_NOT_INITIALIZED};
    case Admission::kFail:
      throw Refusal{std::string_view(name).find("Alloc") != std::string_view::npos
                        ? CUDA_ERROR_OUT_OF_MEMORY
                        : CUDA_ERROR_UNKNOWN};
  }
  // It is no violation: GCC's runtime tries a call to learn where it is.
  require(!is_in_callback, CUDA_ERROR_NOT_PERMITTED);
  if (needs == Needs::kInit && !library.is_initialised)
    violate(CUDA_ERROR_NOT_INITIALIZED, "cuInit has not succeeded");
}

void Call::violate(CUresult status, std::string_view rule) const {
  library.driver.audit().violation(fmt::format("{}: {}", name(), rule));
  throw Refusal{status};
}

void Call::diagnose(const Mistake& mistake) const {
  library.driver.report_mistake(outer_name != nullptr ? in_cuda_terms(mistake) : mistake, name());
  OuterCall::of_this_thread().is_explained = true;
  throw Refusal{CUDA_ERROR_INVALID_VALUE};
}

void Call::lack(std::string what, std::string advice, CUresult status) const {
  library.report_lack(std::move(what), std::move(advice), name());
  OuterCall::of_this_thread().is_explained = true;
  throw Refusal{status};
}

Transfer Call::transfer(Address to, Address from, uint64_t bytes) const {
  return {to, from, bytes, outer_name, outer_name != nullptr ? calling_line() : SourceFrame()};
}

Context& Call::device(CUdevice ordinal) const {
  require(static_cast<size_t>(ordinal) < library.contexts.size(), CUDA_ERROR_INVALID_DEVICE);
  return library.contexts[ordinal];
}

Context& Call::known_context(CUcontext handle) const {
  for (Context& context : library.contexts)
    if (handle_of(&context) == handle)
      return context;
  for (Context* const context : library.all_contexts())
    if (handle_of(context) == handle)
      return *context;
  violate(CUDA_ERROR_INVALID_CONTEXT, fmt::format("unknown context {:#x}", bits_of(handle)));
}

Context& Call::context(CUcontext handle) const {
  Context& context = known_context(handle);
  if (context.references == 0)
    violate(CUDA_ERROR_CONTEXT_IS_DESTROYED, "the context has been released");
  return context;
}

Context& Call::current_context() const {
  Context* const top = ContextStack::of_this_thread().top();
  if (top == nullptr)
    violate(CUDA_ERROR_INVALID_CONTEXT, "no context is current");
  return context(handle_of(top));
}

Context& Call::healthy_context() const { return healthy(current_context()); }

std::shared_ptr<Stream> Call::stream(CUstream handle) const {
  constexpr uint64_t kLegacyStream = 1;
  constexpr uint64_t kPerThreadStream = 2;
  if (bits_of(handle) == kPerThreadStream)
    return current_context().stream_of_this_thread();
  return bits_of(handle) <= kLegacyStream ? current_context().default_stream()
                                          : find(library.streams, handle);
}

OuterCall& OuterCall::of_this_thread() {
  static thread_local constinit OuterCall call;
  return call;
}

ContextStack& ContextStack::of_this_thread() {
  static thread_local constinit ContextStack stack{};
  return stack;
}

}  // namespace tenure::sim::cuda
