#pragma once

// What the host's code of a checking build and the checker have in common. Programs are linked with
// their half, so a change here needs a new name for kAttach.
//
// The compiler's AddressSanitizer pass has each access look at the *flag* of its eight bytes first,
// and call us only if that is not zero. So memory that nobody watches costs a load and a branch.

#include <cstddef>
#include <cstdint>

namespace tenure::check::instrument {

/// No layout of an x86-64 process, and no GPU driver, puts anything in the 16 TiB from here. For a
/// power of two the pass would use an OR, where an addition fits into the load's address.
inline constexpr uintptr_t kFlagsBegin = 0x4000'4000'0000;
inline constexpr uintptr_t kFlagsBytes = uintptr_t{1} << 44;
inline constexpr uintptr_t kBytesPerFlag = 8;

inline uint8_t* flag_of(uintptr_t address) {
  return reinterpret_cast<uint8_t*>(kFlagsBegin + address / kBytesPerFlag);
}

enum class Use : int { kRead, kWrite };

/// See tools/cc/scalar_notes.h. One that has no read is set by threads that share it.
struct LostScalar {
  const char* variable;
  const char* file;
  int region_line;
  int write_line;
  int write_column;
  int read_line;
  int read_column;
};
/// An array of them, to which each object adds its own.
inline constexpr const char* kLostScalarsSection = "tenure_lost_scalars";

/// `code` is an address in the program, which tells its accesses apart.
struct Hooks {
  void (*access)(uintptr_t address, size_t bytes, Use use, uintptr_t code);
  /// Bytes are about to be copied, padding and all.
  void (*move)(uintptr_t to, uintptr_t from, size_t bytes, uintptr_t code);

  /// For a global, or an array of variable length, whose name is null.
  void (*add_variable)(uintptr_t address, size_t bytes, const char* name);
  void (*remove_variables)(uintptr_t begin, uintptr_t end);
  void (*add_lost_scalar)(const LostScalar& scalar);

  /// The next task that this thread creates is that of a `nowait` construct.
  void (*expect_target_task)();
  /// Returns once the thread may go on from there. It calls `run_other_tasks` if it needs to.
  void (*await_target_task)(void (*run_other_tasks)(void*), void* argument);
};

/// The linker is to send the program's calls of these to us.
inline constexpr const char* kWrapped[] = {"memcpy",
                                           "memmove",
                                           "memset",
                                           "memcmp",
                                           "bcmp",
                                           "fwrite",
                                           "fread",
                                           "write",
                                           "read",
                                           "_ZNSo5writeEPKcl",
                                           "MPI_Send",
                                           "MPI_Ssend",
                                           "MPI_Isend",
                                           "MPI_Issend",
                                           "MPI_Recv",
                                           "MPI_Irecv",
                                           "MPI_Sendrecv",
                                           "MPI_Bcast",
                                           "MPI_Reduce",
                                           "MPI_Allreduce",
                                           "__kmpc_omp_target_task_alloc",
                                           "__kmpc_omp_task",
                                           "__kmpc_omp_task_with_deps"};

/// The same for a Fortran program.
inline constexpr const char* kWrappedForFortran[] = {"_FortranAAssign",
                                                     "_FortranAioOutputDescriptor",
                                                     "_gfortran_transfer_array_write",
                                                     "_gfortran_transfer_complex_write",
                                                     "_gfortran_transfer_integer_write",
                                                     "_gfortran_transfer_logical_write",
                                                     "_gfortran_transfer_real_write",
                                                     "mpi_irecv_",
                                                     "mpi_isend_",
                                                     "mpi_recv_",
                                                     "mpi_send_"};

/// The function, of no arguments, that gives the hooks. Only `tenure check` provides it.
inline constexpr const char* kAttach = "tenure_attach_host_code_1";

}  // namespace tenure::check::instrument
