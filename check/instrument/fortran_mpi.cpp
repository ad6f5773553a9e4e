// MPI's common sends and receives as mpif.h and the module mpi have them, which do not go through
// the functions for C. A buffer counts only if its type has no gaps.

#include "check/instrument/program.h"

namespace tenure::check::instrument {

extern "C" {
void pmpi_type_size_(const int* type, int* bytes, int* error);
void pmpi_type_get_extent_(const int* type, intptr_t* start, intptr_t* bytes, int* error);
}

namespace {

void note_message(const void* buffer, int count, int type, Use use, uintptr_t code) {
  if (hooks == nullptr || count <= 0)
    return;
  int size = 0;
  int error = 0;
  intptr_t start = 0;
  intptr_t step = 0;
  pmpi_type_size_(&type, &size, &error);
  pmpi_type_get_extent_(&type, &start, &step, &error);
  if (start == 0 && step == size)
    note_use(buffer, step * count, use, code);
}

}  // namespace

extern "C" {

// Each has a buffer, a count, a type, a rank, and three or four more arguments.
#define TENURE_FORTRAN_MESSAGE(name, use)                                       \
  void __real_##name(void*, int*, int*, int*, void*, void*, void*, void*);      \
  void __wrap_##name(void* buffer, int* count, int* type, int* rank, void* tag, \
                     void* communicator, void* next, void* last) {              \
    if (*rank >= 0 || (use) == Use::kWrite)                                     \
      note_message(buffer, *count, *type, use, TENURE_CALLER);                  \
    __real_##name(buffer, count, type, rank, tag, communicator, next, last);    \
  }
TENURE_FORTRAN_MESSAGE(mpi_send_, Use::kRead)
TENURE_FORTRAN_MESSAGE(mpi_isend_, Use::kRead)
TENURE_FORTRAN_MESSAGE(mpi_recv_, Use::kWrite)
TENURE_FORTRAN_MESSAGE(mpi_irecv_, Use::kWrite)
}

}  // namespace tenure::check::instrument
