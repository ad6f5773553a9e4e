#include "check/host/call_stack.h"

#include <dlfcn.h>
#include <link.h>
#include <unwind.h>

#include <cstring>

#include "common/base/fortran_names.h"
#include "common/base/immortal.h"
#include "common/dwarf/debug_information.h"

namespace tenure::check {
namespace {

constexpr size_t kMostFrames = 24;
constexpr size_t kMostCallers = 6;

const link_map* object_of(uintptr_t code) {
  dl_find_object found;
  return _dl_find_object(reinterpret_cast<void*>(code), &found) == 0 ? found.dlfo_link_map
                                                                     : nullptr;
}

class Symbolizer {
 public:
  std::vector<SourceFrame> frames_at(uintptr_t code) {
    const link_map* const object = object_of(code);
    if (object == nullptr)
      return {};
    const uint64_t address = code - object->l_addr;
    const std::lock_guard lock(mutex_);
    File& file = file_of(*object);
    const auto [known, is_new] = file.frames.try_emplace(address);
    std::vector<SourceFrame>& frames = known->second;
    if (is_new)
      frames = file.debug.frames_at(address);
    if (is_new && !frames.empty() && frames.back().function.empty())
      frames.back().function = file.debug.symbol_at(address);
    return frames;
  }

  std::optional<NamedData> find_variable(const WantedData& wanted, std::vector<StackFrame> frames) {
    // GCC maps the same scalars for each launch, and a search may go through all the program's
    // data.
    constexpr size_t kLargestRemembered = 256;
    constexpr size_t kMostRemembered = 1 << 14;
    const std::lock_guard lock(mutex_);
    if (wanted.range.size() > kLargestRemembered)
      return search(wanted, std::move(frames));
    if (small_variables_.size() == kMostRemembered)
      small_variables_.clear();
    std::vector<uintptr_t> where{wanted.range.begin, wanted.range.end};
    std::ranges::transform(frames, std::back_inserter(where), &StackFrame::code);
    const auto [known, is_new] =
        small_variables_.try_emplace({std::move(where), std::string(wanted.name)});
    if (is_new)
      known->second = search(wanted, std::move(frames));
    return known->second;
  }

 private:
  std::optional<NamedData> search(const WantedData& wanted, std::vector<StackFrame> frames) {
    std::vector<const link_map*> objects;
    for (StackFrame& frame : frames) {
      const link_map* const object = object_of(frame.code);
      if (object == nullptr)
        continue;
      frame.bias = object->l_addr;
      if (std::optional<NamedData> found = file_of(*object).variables.find_local(wanted, frame))
        return found;
      if (std::ranges::count(objects, object) == 0)
        objects.push_back(object);
    }
    for (const link_map* const object : objects)
      if (std::optional<NamedData> found =
              file_of(*object).variables.find_global(wanted, object->l_addr))
        return found;
    return std::nullopt;
  }

  struct File {
    explicit File(const char* path) : debug(path) {}

    DebugInformation debug;
    Variables variables{debug.get()};
    std::map<uint64_t, std::vector<SourceFrame>> frames;
  };

  File& file_of(const link_map& object) {
    const char* const path = *object.l_name != '\0' ? object.l_name : "/proc/self/exe";
    return files_.try_emplace(path, path).first->second;
  }

  std::mutex mutex_;
  std::map<std::string, File> files_;
  /// By their bytes and the calls that led to the search, and by the name that was wanted.
  std::map<std::pair<std::vector<uintptr_t>, std::string>, std::optional<NamedData>>
      small_variables_;
};

}  // namespace

bool is_our_code(uintptr_t code) {
  const link_map* const object = object_of(code);
  return object != nullptr && std::strstr(object->l_name, "/lib/tenure/") != nullptr;
}

CallStack current_call_stack() {
  CallStack stack;
  _Unwind_Backtrace(
      [](_Unwind_Context* context, void* argument) {
        CallStack& found = *static_cast<CallStack*>(argument);
        // A return address is past its call, but a signal's is the instruction itself.
        int is_exact = 0;
        const uintptr_t next = _Unwind_GetIPInfo(context, &is_exact);
        if (const uintptr_t code = next - 1 + is_exact; !is_our_code(code))
          found.push_back(code);
        return found.size() < kMostFrames ? _URC_NO_REASON : _URC_END_OF_STACK;
      },
      &stack);
  return stack;
}

Whereabouts locate(const CallStack& stack) {
  std::vector<SourceFrame> frames;
  for (const uintptr_t code : stack)
    std::ranges::copy_if(immortal<Symbolizer>().frames_at(code), std::back_inserter(frames),
                         &SourceFrame::is_known);
  // A Fortran compiler writes a `main` of its own, and gives it some line of the main program.
  const auto start = std::ranges::find_if(frames.rbegin(), frames.rend(), [](const auto& frame) {
    return frame.function == "main" && is_fortran_file(frame.file);
  });
  if (frames.rend() - start > 1)
    frames.erase(std::prev(start.base()), frames.end());
  return whereabouts_of(std::move(frames), {}, kMostCallers);
}

std::optional<NamedData> find_variable(const WantedData& wanted) {
  std::vector<StackFrame> frames;
  _Unwind_Backtrace(
      [](_Unwind_Context* context, void* argument) {
        constexpr int kStackPointer = 7;
        auto& found = *static_cast<std::vector<StackFrame>*>(argument);
        // The unwinder gives each frame the start of the one that it called.
        const uintptr_t stack_pointer = _Unwind_GetCFA(context);
        if (!found.empty() && found.back().start == 0)
          found.back().start = stack_pointer;
        StackFrame frame{.code = _Unwind_GetIP(context) - 1};
        frame.registers[kStackPointer] = stack_pointer;
        for (const int preserved : {3, 6, 12, 13, 14, 15})
          frame.registers[preserved] = _Unwind_GetGR(context, preserved);
        if (!is_our_code(frame.code))
          found.push_back(frame);
        return found.size() < kMostFrames ? _URC_NO_REASON : _URC_END_OF_STACK;
      },
      &frames);
  return immortal<Symbolizer>().find_variable(wanted, std::move(frames));
}

}  // namespace tenure::check
