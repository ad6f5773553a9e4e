// MPI's common sends and receives, by the linker's --wrap. A receive counts as a write when it is
// posted. All that is named here is weak, since most programs have no MPI.

#include "check/instrument/program.h"

namespace tenure::check::instrument {

/// An int in MPICH and a pointer in Open MPI. Either is passed in a whole register or stack slot.
using Handle = uintptr_t;

extern "C" {
[[gnu::weak]] int PMPI_Type_size(Handle, int*);
[[gnu::weak]] int PMPI_Type_get_true_extent(Handle, intptr_t*, intptr_t*);
[[gnu::weak]] int PMPI_Type_get_extent(Handle, intptr_t*, intptr_t*);
[[gnu::weak]] int PMPI_Comm_rank(Handle, int*);
}

namespace {

/// MPI_IN_PLACE is 1 or -1.
bool is_in_place(const void* buffer) { return reinterpret_cast<uintptr_t>(buffer) + 1 <= 2; }

/// A type with gaps is passed over, since MPI does not touch those.
void note_buffer(const void* buffer, int count, Handle type, Use use, uintptr_t code) {
  if (hooks == nullptr || count <= 0 || is_in_place(buffer))
    return;
  int size = 0;
  intptr_t start = 0;
  intptr_t step = 0;
  intptr_t span = 0;
  PMPI_Type_size(type, &size);
  PMPI_Type_get_extent(type, &start, &step);
  PMPI_Type_get_true_extent(type, &start, &span);
  if (span == size && (step == size || count == 1))
    note_use(static_cast<const char*>(buffer) + start, span * count, use, code);
}

bool is_root(int root, Handle communicator) {
  int rank = -1;
  return hooks != nullptr && PMPI_Comm_rank(communicator, &rank) == 0 && rank == root;
}

void note_reduction(const void* from, void* to, int count, Handle type, uintptr_t code) {
  note_buffer(is_in_place(from) ? to : from, count, type, Use::kRead, code);
  note_buffer(to, count, type, Use::kWrite, code);
}

}  // namespace

extern "C" {

// Each has a buffer, a count, a type, a rank, a tag, a communicator and perhaps one more argument.
#define TENURE_MESSAGE(name, use)                                                                 \
  [[gnu::weak]] int __real_##name(const void*, int, Handle, int, int, Handle, void*);             \
  TENURE_WRAPPER int __wrap_##name(const void* buffer, int count, Handle type, int rank, int tag, \
                                   Handle communicator, void* last) {                             \
    if (rank >= 0 || (use) == Use::kWrite)                                                        \
      note_buffer(buffer, count, type, use, TENURE_CALLER);                                       \
    return __real_##name(buffer, count, type, rank, tag, communicator, last);                     \
  }
TENURE_MESSAGE(MPI_Send, Use::kRead)
TENURE_MESSAGE(MPI_Ssend, Use::kRead)
TENURE_MESSAGE(MPI_Isend, Use::kRead)
TENURE_MESSAGE(MPI_Issend, Use::kRead)
TENURE_MESSAGE(MPI_Recv, Use::kWrite)
TENURE_MESSAGE(MPI_Irecv, Use::kWrite)

[[gnu::weak]] int __real_MPI_Sendrecv(const void*, int, Handle, int, int, void*, int, Handle, int,
                                      int, Handle, void*);
TENURE_WRAPPER int __wrap_MPI_Sendrecv(const void* from, int from_count, Handle from_type,
                                       int receiver, int from_tag, void* to, int to_count,
                                       Handle to_type, int sender, int to_tag, Handle communicator,
                                       void* status) {
  if (receiver >= 0)
    note_buffer(from, from_count, from_type, Use::kRead, TENURE_CALLER);
  note_buffer(to, to_count, to_type, Use::kWrite, TENURE_CALLER);
  return __real_MPI_Sendrecv(from, from_count, from_type, receiver, from_tag, to, to_count, to_type,
                             sender, to_tag, communicator, status);
}

[[gnu::weak]] int __real_MPI_Bcast(void*, int, Handle, int, Handle);
TENURE_WRAPPER int __wrap_MPI_Bcast(void* buffer, int count, Handle type, int root,
                                    Handle communicator) {
  note_buffer(buffer, count, type, is_root(root, communicator) ? Use::kRead : Use::kWrite,
              TENURE_CALLER);
  return __real_MPI_Bcast(buffer, count, type, root, communicator);
}

[[gnu::weak]] int __real_MPI_Reduce(const void*, void*, int, Handle, Handle, int, Handle);
TENURE_WRAPPER int __wrap_MPI_Reduce(const void* from, void* to, int count, Handle type,
                                     Handle operation, int root, Handle communicator) {
  note_reduction(from, is_root(root, communicator) ? to : nullptr, count, type, TENURE_CALLER);
  return __real_MPI_Reduce(from, to, count, type, operation, root, communicator);
}

[[gnu::weak]] int __real_MPI_Allreduce(const void*, void*, int, Handle, Handle, Handle);
TENURE_WRAPPER int __wrap_MPI_Allreduce(const void* from, void* to, int count, Handle type,
                                        Handle operation, Handle communicator) {
  note_reduction(from, to, count, type, TENURE_CALLER);
  return __real_MPI_Allreduce(from, to, count, type, operation, communicator);
}
}

}  // namespace tenure::check::instrument
