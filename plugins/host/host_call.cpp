#include "plugins/host/host_call.h"

#include <dlfcn.h>
#include <ffi.h>

#include <array>
#include <utility>
#include <vector>

#include "common/ownership/dynamic_library.h"

namespace tenure::host {
namespace {

constexpr size_t kMostDirectArguments = 32;

template <size_t>
using Word = uintptr_t;

template <size_t... kIndex>
constexpr auto direct_call(std::index_sequence<kIndex...>) {
  return +[](Function* function, [[maybe_unused]] const Argument* arguments) {
    reinterpret_cast<void (*)(Word<kIndex>...)>(function)(word_of(arguments[kIndex])...);
  };
}

/// Indexed by the number of arguments.
constexpr auto kDirectCalls = []<size_t... kCount>(std::index_sequence<kCount...>) {
  return std::array{direct_call(std::make_index_sequence<kCount>())...};
}(std::make_index_sequence<kMostDirectArguments + 1>());

struct Libffi {
  decltype(ffi_prep_cif)* prepare;
  decltype(ffi_call)* call;
  ffi_type* word;
  ffi_type* nothing;
};

/// Few programs need it, so it is not linked. Once loaded it stays, as a linked library would.
Result<Libffi> load_libffi() {
  const auto library = TENURE_TRY(DynamicLibrary::open("libffi.so.8", RTLD_NODELETE));
  return Libffi{library.find<decltype(ffi_prep_cif)>("ffi_prep_cif"),
                library.find<decltype(ffi_call)>("ffi_call"),
                library.find<ffi_type>("ffi_type_pointer"),
                library.find<ffi_type>("ffi_type_void")};
}

Status call_through_libffi(Function* function, std::span<const Argument> arguments) {
  // Per thread, since a shared one would need a lock around dlopen.
  static constinit thread_local Libffi ffi{};
  if (ffi.call == nullptr)
    ffi = TENURE_TRY(load_libffi());

  std::vector<ffi_type*> types(arguments.size(), ffi.word);
  std::vector<void*> values;
  values.reserve(arguments.size());
  for (const Argument& argument : arguments)
    values.push_back(const_cast<std::byte*>(argument.value));
  ffi_cif signature;
  if (ffi.prepare(&signature, FFI_DEFAULT_ABI, types.size(), ffi.nothing, types.data()) != FFI_OK)
    return fail("libffi cannot call a function of {} arguments", arguments.size());
  ffi.call(&signature, function, nullptr, values.data());
  return {};
}

}  // namespace

Status call(Function* function, std::span<const Argument> arguments) {
  if (arguments.size() > kMostDirectArguments) [[unlikely]]
    return call_through_libffi(function, arguments);
  kDirectCalls[arguments.size()](function, arguments.data());
  return {};
}

}  // namespace tenure::host
