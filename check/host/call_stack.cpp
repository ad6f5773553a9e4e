#include "check/host/call_stack.h"

#include <dlfcn.h>
#include <link.h>
#include <unwind.h>

#include <cstring>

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
    const char* const path = *object->l_name != '\0' ? object->l_name : "/proc/self/exe";
    const uint64_t address = code - object->l_addr;
    const std::lock_guard lock(mutex_);
    File& file = files_.try_emplace(path, path).first->second;
    const auto [known, is_new] = file.frames.try_emplace(address);
    std::vector<SourceFrame>& frames = known->second;
    if (is_new)
      frames = file.debug.frames_at(address);
    if (is_new && !frames.empty() && frames.back().function.empty())
      frames.back().function = file.debug.symbol_at(address);
    return frames;
  }

 private:
  struct File {
    explicit File(const char* path) : debug(path) {}

    DebugInformation debug;
    std::map<uint64_t, std::vector<SourceFrame>> frames;
  };

  std::mutex mutex_;
  std::map<std::string, File> files_;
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
  return whereabouts_of(std::move(frames), {}, kMostCallers);
}

}  // namespace tenure::check
