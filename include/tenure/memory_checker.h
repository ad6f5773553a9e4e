/* What Tenure tells a driver library that checks accesses. A driver may export any of these
 * functions. Any thread may call them, with no context current. */
#ifndef TENURE_MEMORY_CHECKER_H
#define TENURE_MEMORY_CHECKER_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The pool rounds sizes up and keeps freed blocks, which would hide overruns and use after free.
 * From now on, of the driver allocation that holds `base`, the program owns the `bytes` that start
 * there. Zero means that it has freed them. */
__attribute__((visibility("default"))) void tenure_mark_usable(uint64_t base, uint64_t bytes);

/* Tenure serves some kernels' malloc from one allocation, which holds `heap`. For each block it
 * asks here for one to hand out instead, which the driver can then check as any other. Zero means
 * that there is none. Neither call may wait for a kernel. The second reports a wrong free. */
__attribute__((visibility("default"))) uint64_t tenure_allocate_heap_block(uint64_t heap,
                                                                           uint64_t bytes,
                                                                           uint64_t alignment);
__attribute__((visibility("default"))) void tenure_free_heap_block(uint64_t block);

/* Nonzero if the driver wants tenure_note_data called, and no device address handed out twice. The
 * answer never changes. */
__attribute__((visibility("default"))) int tenure_is_checking(void);

enum tenure_data_action {
  /* A mapping has been made, and nothing has been copied to it yet. */
  TENURE_DATA_MAPPED,
  /* The same for a `declare target` variable, which lasts as long as its image. */
  TENURE_DATA_DECLARED,
  /* The program has ended a mapping: its copies are complete, and its memory is about to be freed.
   * Not for those that the runtime clears away by itself at exit, which are leaks. */
  TENURE_DATA_UNMAPPED,
  /* omp_target_alloc and omp_target_free, likewise. They have no host address. */
  TENURE_DATA_ALLOCATED,
  TENURE_DATA_FREED,
  /* `target update`, or a map with `always`, is about to copy. */
  TENURE_DATA_UPDATED,
  /* omp_target_memcpy or its kin is about to read or write this device memory. */
  TENURE_DATA_COPIED,
  /* A region is about to be launched with the pointer `host`, which leads to no mapping. */
  TENURE_DATA_NOT_FOUND,
  /* A map is about to copy, because its mapping has just begun or is ending. */
  TENURE_DATA_MOVED,
  /* The memory of a mapping or an allocation is about to be given back, with no wait for the work
   * that may still use it. TENURE_DATA_UNMAPPED or TENURE_DATA_FREED follows. */
  TENURE_DATA_RELEASED
};

enum tenure_data_clause {
  TENURE_CLAUSE_TO = 1,
  TENURE_CLAUSE_FROM = 2,
  TENURE_CLAUSE_IMPLICIT = 4
};

/* What is not known is zero or null. The texts need to last only for the call. */
struct tenure_data_event {
  uint32_t action;  /* A tenure_data_action. */
  uint32_t clauses; /* Bits of tenure_data_clause. */
  uint64_t device;
  uint64_t host;
  uint64_t bytes;
  uint64_t host_base;    /* Where element zero of an array section would be. */
  const char* variable;  /* As the clause has it: "b[0:n]". */
  const char* construct; /* "target", "target data", "target enter data", ... */
  const char* file;      /* Of the construct. */
  uint32_t line;
  uint32_t column;
};

__attribute__((visibility("default"))) void tenure_note_data(const struct tenure_data_event* event);

#ifdef __cplusplus
}
#endif

#endif /* TENURE_MEMORY_CHECKER_H */
