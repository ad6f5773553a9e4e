#include "sim/core/diagnosis.h"

#include <cxxabi.h>
#include <fmt/core.h>

#include <cstdlib>
#include <memory>

namespace tenure::sim {
namespace {

std::string demangle(std::string_view symbol) {
  const std::string name(symbol);
  const std::unique_ptr<char, void (*)(void*)> plain(
      name.starts_with("_Z") ? abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr)
                             : nullptr,
      std::free);
  return plain ? plain.get() : name;
}

std::string format_index(Dim3 index) {
  return index.y == 0 && index.z == 0 ? std::to_string(index.x)
                                      : fmt::format("({}, {}, {})", index.x, index.y, index.z);
}

std::string compose(const Mistake& mistake, std::string_view where) {
  std::string text = fmt::format("{}\n  {}", mistake.what, where);
  if (!mistake.nearby.empty())
    text += "\n  " + mistake.nearby;
  if (!mistake.advice.empty())
    text += "\n  try: " + mistake.advice;
  return text;
}

}  // namespace

std::string describe_access(Address address, uint64_t bytes, Access access) {
  return fmt::format("{} of {} byte{} at {:#x}", access == Access::kRead ? "read" : "write", bytes,
                     bytes == 1 ? "" : "s", address);
}

std::string describe_kernel(std::string_view symbol) {
  // __omp_offloading_<disk>_<file>_<function>_l<line>, and perhaps _<count>.
  constexpr std::string_view kPrefix = "__omp_offloading_";
  constexpr size_t kNone = std::string_view::npos;
  if (symbol.starts_with(kPrefix)) {
    const size_t function = symbol.find('_', symbol.find('_', kPrefix.size()) + 1) + 1;
    const size_t mark = symbol.rfind("_l");
    if (function > kPrefix.size() && mark != kNone && mark > function) {
      std::string_view line = symbol.substr(mark + 2);
      line = line.substr(0, line.find_first_not_of("0123456789"));
      if (!line.empty())
        return fmt::format("the target region in {} at line {}",
                           demangle(symbol.substr(function, mark - function)), line);
    }
  }
  return "kernel " + demangle(symbol);
}

Mistake shared_memory_overrun(uint64_t offset, uint64_t bytes, Access access, uint64_t size) {
  return {"out of bounds in shared memory: " + describe_access(offset, bytes, access),
          fmt::format("the team has {} bytes of shared memory", size),
          "check the index, or ask for more dynamic shared memory "
          "(LIBOMPTARGET_SHARED_MEMORY_SIZE)"};
}

Mistake stack_overrun(uint64_t offset, uint64_t bytes, Access access, uint64_t size) {
  return {"out of bounds on the stack: " + describe_access(offset, bytes, access),
          fmt::format("the thread has {} bytes of stack", size),
          "check the indices of local arrays; for deep recursion, raise LIBOMPTARGET_STACK_SIZE"};
}

Mistake misaligned_access(Address address, uint64_t bytes, Access access) {
  return {"misaligned address: " + describe_access(address, bytes, access), "",
          "check casts between pointer types, and packed structures"};
}

Mistake stuck_barrier(std::string_view state) {
  return {"a barrier can never complete", std::string(state),
          "make every thread of the team reach the same barriers, in the same order"};
}

std::string format_mistake(const Mistake& mistake, const ThreadPlace& place) {
  std::string where =
      fmt::format("in {}, team {}, thread {}, on GPU {}", describe_kernel(place.kernel),
                  format_index(place.block), format_index(place.thread), place.device);
  if (!place.source_line.empty())
    where += "\n  at " + place.source_line;
  return compose(mistake, where);
}

std::string format_mistake(const Mistake& mistake, std::string_view call) {
  return compose(mistake, fmt::format("in {}", call));
}

}  // namespace tenure::sim
