// Each of our shared libraries has its own copy of the unwinder, which fills a table when it first
// unwinds. One that has not yet done so aborts, in silence, at an exception from another.

#include <unwind.h>

extern "C" [[gnu::constructor]] void tenure_prepare_unwinder() {
  _Unwind_Backtrace([](_Unwind_Context*, void*) { return _URC_END_OF_STACK; }, nullptr);
}
