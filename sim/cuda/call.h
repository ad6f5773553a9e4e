#pragma once

#include <string_view>
#include <system_error>
#include <type_traits>

#include "dynamic_cuda/api/functions.h"
#include "sim/cuda/library.h"
#include "sim/cuda/refusal.h"

namespace tenure::sim::cuda {

/// Sets an output parameter, which must not be null.
template <class T>
void give(T* output, std::type_identity_t<T> value) {
  require(output != nullptr);
  *output = value;
}

template <class Handle>
uint64_t bits_of(Handle* handle) {
  return reinterpret_cast<uintptr_t>(handle);
}

/// Sets an output parameter to a new handle for `object`.
template <class Handle, class T>
void give_handle(Handle** output, HandleTable<T>& table, std::shared_ptr<T> object) {
  *output = reinterpret_cast<Handle*>(table.add(std::move(object)));
}

/// The call of libcudart or libcublas that this thread is in.
struct OuterCall {
  static OuterCall& of_this_thread();

  const char* name = nullptr;  ///< Null outside those libraries.
  bool is_explained = false;   ///< The program has been told why it fails.
};

/// One call of the driver API. Its members check what the caller passed, and throw a Refusal.
class Call {
 public:
  enum class Needs { kInit, kNothing };

  /// The frame of every exported function. `body` takes a Call, and may return a status.
  template <class Body>
  static CUresult run(const char* name, Body body, Needs needs = Needs::kInit) noexcept {
    try {
      Call call(name, needs);
      if constexpr (std::is_void_v<decltype(body(call))>)
        return body(call), CUDA_SUCCESS;
      else
        return body(call);
    } catch (const Refusal& refusal) {
      return refusal.status;
    } catch (const std::system_error&) {  // From start_thread.
      return CUDA_ERROR_OPERATING_SYSTEM;
    } catch (const std::exception&) {
      return CUDA_ERROR_OUT_OF_MEMORY;
    }
  }

  /// Records a breach of the API's rules, and refuses the call.
  [[noreturn]] void violate(CUresult status, std::string_view rule) const;
  /// Explains what the program did wrong, and refuses the call.
  [[noreturn]] void diagnose(const Mistake& mistake) const;
  /// Says that the software GPU lacks something, and refuses the call.
  [[noreturn]] void lack(std::string what, std::string advice = "",
                         CUresult status = CUDA_ERROR_NOT_SUPPORTED) const;

  /// Of the function that the program has called.
  const char* name() const { return outer_name != nullptr ? outer_name : name_; }
  /// A transfer with the name and the line of the program's call, if there is one.
  Transfer transfer(Address to, Address from, uint64_t bytes) const;

  Context& device(CUdevice ordinal) const;
  /// The context need not be alive.
  Context& known_context(CUcontext handle) const;
  Context& context(CUcontext handle) const;
  /// The calling thread's. The second refuses the call if a kernel has faulted in it.
  Context& current_context() const;
  Context& healthy_context() const;

  /// Null means the current context's default stream.
  std::shared_ptr<Stream> stream(CUstream handle) const;

  template <class T, class Handle>
  std::shared_ptr<T> find(const HandleTable<T>& table, Handle* handle) const {
    return existing(table.find(bits_of(handle), name()));
  }
  template <class T, class Handle>
  std::shared_ptr<T> remove(HandleTable<T>& table, Handle* handle) const {
    return existing(table.remove(bits_of(handle), name()));
  }

  const char* const outer_name = OuterCall::of_this_thread().name;
  Library& library = Library::instance();
  Memory& memory = library.driver.memory();

 private:
  Call(const char* name, Needs needs);

  template <class T>
  static std::shared_ptr<T> existing(std::shared_ptr<T> object) {
    require(object != nullptr, CUDA_ERROR_INVALID_HANDLE);
    return object;
  }

  const char* name_;
};

/// Refuses the call with the context's fault, if it has one.
inline Context& healthy(Context& context) {
  const CUresult fault = context.fault;
  require(fault == CUDA_SUCCESS, fault);
  return context;
}

/// This thread's stack of contexts. It has no destructor, since exit handlers use it.
struct ContextStack {
  static ContextStack& of_this_thread();

  Context* top() const { return depth == 0 ? nullptr : entries[depth - 1]; }

  std::array<Context*, 256> entries;
  size_t depth;
};

/// Runs a stream's callback. As in the real driver, every call that it makes is refused.
void call_back(const Past& past, const std::function<void()>& callback);

inline CUcontext handle_of(Context* context) { return reinterpret_cast<CUcontext>(context); }

}  // namespace tenure::sim::cuda
