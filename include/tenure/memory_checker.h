/* How a memory checker sees through Tenure's pool.
 *
 * The pool rounds sizes up and keeps freed blocks, which would hide overruns and use after free
 * from a driver that checks accesses. A driver library that exports this function is told what the
 * program may really touch. */
#ifndef TENURE_MEMORY_CHECKER_H
#define TENURE_MEMORY_CHECKER_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* From now on the program owns the first `bytes` of the driver allocation that starts at `base`.
 * Zero means that it has freed them. Any thread may call it, with no context current. */
__attribute__((visibility("default"))) void tenure_mark_usable(uint64_t base, uint64_t bytes);

#ifdef __cplusplus
}
#endif

#endif /* TENURE_MEMORY_CHECKER_H */
