// What gfortran's runtime reads of the program's data to write them out.

#include "check/instrument/strided.h"

namespace tenure::check::instrument {
namespace {

struct GccDescriptor {
  const char* base;
  int64_t offset;
  size_t element_bytes;
  int32_t version;
  int8_t rank;
  int64_t span;
  struct {
    int64_t stride, lower_bound, upper_bound;
  } dimensions[kMostDimensions];
};

}  // namespace

extern "C" {

void __real__gfortran_transfer_array_write(void*, const GccDescriptor&, int, size_t);
void __wrap__gfortran_transfer_array_write(void* statement, const GccDescriptor& array, int kind,
                                           size_t length) {
  Strided elements{array.base, array.element_bytes};
  for (; elements.rank < array.rank; ++elements.rank) {
    const auto& [stride, lower, upper] = array.dimensions[elements.rank];
    elements.dimensions[elements.rank] = {upper - lower + 1,
                                          stride * static_cast<int64_t>(array.element_bytes)};
  }
  elements.note_read(TENURE_CALLER);
  __real__gfortran_transfer_array_write(statement, array, kind, length);
}

#define TENURE_SCALAR(type, parts)                                                              \
  void __real__gfortran_transfer_##type##_write(void*, const void*, int);                       \
  void __wrap__gfortran_transfer_##type##_write(void* statement, const void* value, int kind) { \
    note_use(value, static_cast<size_t>(kind) * (parts), Use::kRead, TENURE_CALLER);            \
    __real__gfortran_transfer_##type##_write(statement, value, kind);                           \
  }
TENURE_SCALAR(integer, 1)
TENURE_SCALAR(logical, 1)
TENURE_SCALAR(real, 1)
TENURE_SCALAR(complex, 2)
}

}  // namespace tenure::check::instrument
