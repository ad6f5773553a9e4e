/* The image that plugin_driver loads, in the conventions of clang 16. Each kernel is one thread. */
#if defined(__NVPTX__)
#define ENTRY __attribute__((nvptx_kernel))
#elif defined(__AMDGPU__)
#define ENTRY __attribute__((amdgpu_kernel))
#else
#define ENTRY
#endif

#define EXPORTED __attribute__((visibility("protected"), used))
#define KERNEL(name)                             \
  EXPORTED char name##_exec_mode = 2; /* SPMD */ \
  EXPORTED ENTRY void name

EXPORTED char __omp_rtl_device_environment[16] = {1};
EXPORTED long total = -1;
/* Where the destructor leaves the total, if anywhere. */
EXPORTED long* heir = 0;

KERNEL(construct)(void) { total = 1000; }

KERNEL(destruct)(void) {
  if (heir)
    *heir += total;
}

KERNEL(add)(long* values, long count, long amount) {
  for (long i = 0; i < count; ++i)
    values[i] += amount;
}

KERNEL(add_to_total)(long amount) { total += amount; }

/* Sets flags[0], and runs until the host sets flags[1]. */
KERNEL(stall)(volatile long* flags) {
  flags[0] = 1;
  while (!flags[1]) {
  }
}

KERNEL(trap)(void) { __builtin_trap(); }

#ifdef MORE_KERNELS
#define NUMBERED(n) \
  KERNEL(numbered_##n)(void) {}
#define FIVE(X, n, a, b, c, d, e) X(n##a) X(n##b) X(n##c) X(n##d) X(n##e)
#define TEN(n) FIVE(NUMBERED, n, 0, 1, 2, 3, 4) FIVE(NUMBERED, n, 5, 6, 7, 8, 9)
#define FIFTY(n, a, b, c, d, e) TEN(n##a) TEN(n##b) TEN(n##c) TEN(n##d) TEN(n##e)
#define HUNDRED(n) FIFTY(n, 0, 1, 2, 3, 4) FIFTY(n, 5, 6, 7, 8, 9)
#define FIVE_HUNDRED(n, a, b, c, d, e) \
  HUNDRED(n##a) HUNDRED(n##b) HUNDRED(n##c) HUNDRED(n##d) HUNDRED(n##e)
#define THOUSAND(n) FIVE_HUNDRED(n, 0, 1, 2, 3, 4) FIVE_HUNDRED(n, 5, 6, 7, 8, 9)
/* Both count from numbered_1000. */
#define TIMES_200 HUNDRED(10) HUNDRED(11)
#define TIMES_2000 THOUSAND(1) THOUSAND(2)
MORE_KERNELS
#endif
