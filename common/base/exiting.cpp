#include "common/base/exiting.h"

#include <dlfcn.h>
#include <unwind.h>

#include <cstdlib>

namespace tenure {

bool called_from_exit() {
  bool found = false;
  _Unwind_Backtrace(
      [](_Unwind_Context* frame, void* result) {
        const _Unwind_Ptr function = _Unwind_GetRegionStart(frame);
        if (function == reinterpret_cast<_Unwind_Ptr>(&dlclose))
          return _URC_END_OF_STACK;
        if (function != reinterpret_cast<_Unwind_Ptr>(&std::exit))
          return _URC_NO_REASON;
        *static_cast<bool*>(result) = true;
        return _URC_END_OF_STACK;
      },
      &found);
  return found;
}

}  // namespace tenure
