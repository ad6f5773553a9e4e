// What flang's runtime reads of the program's arrays. It loads scalars in the program's own code.

#include "check/instrument/strided.h"

namespace tenure::check::instrument {
namespace {

struct Descriptor {
  const char* base;
  size_t element_bytes;
  int32_t version;
  uint8_t rank;
  struct {
    int64_t lower_bound, extent, byte_stride;
  } dimensions[kMostDimensions];
};

void note_read(const Descriptor& array, uintptr_t code) {
  Strided elements{array.base, array.element_bytes};
  for (; elements.rank < array.rank; ++elements.rank)
    elements.dimensions[elements.rank] = {array.dimensions[elements.rank].extent,
                                          array.dimensions[elements.rank].byte_stride};
  elements.note_read(code);
}

}  // namespace

extern "C" {

bool __real__FortranAioOutputDescriptor(void*, const Descriptor&);
bool __wrap__FortranAioOutputDescriptor(void* statement, const Descriptor& array) {
  note_read(array, TENURE_CALLER);
  return __real__FortranAioOutputDescriptor(statement, array);
}

void __real__FortranAAssign(Descriptor&, const Descriptor&, const char*, int);
void __wrap__FortranAAssign(Descriptor& to, const Descriptor& from, const char* file, int line) {
  note_read(from, TENURE_CALLER);
  __real__FortranAAssign(to, from, file, line);
}
}

}  // namespace tenure::check::instrument
