// Included before the program's own device code in a checking build. The calls that the compiler
// makes for atomic operations pass no scope, so each builtin that takes one tells of it first.

#pragma once
#pragma clang system_header

#ifdef __cplusplus
extern "C"
#endif
    void __tenure_next_scope(int is_narrow);

#define __TENURE_SCOPED(builtin, scope, ...) \
  (__tenure_next_scope((scope) >= __MEMORY_SCOPE_WRKGRP), builtin(__VA_ARGS__, scope))

#define __scoped_atomic_load(p, v, o, s) __TENURE_SCOPED(__scoped_atomic_load, s, p, v, o)
#define __scoped_atomic_load_n(p, o, s) __TENURE_SCOPED(__scoped_atomic_load_n, s, p, o)
#define __scoped_atomic_store(p, v, o, s) __TENURE_SCOPED(__scoped_atomic_store, s, p, v, o)
#define __scoped_atomic_store_n(p, v, o, s) __TENURE_SCOPED(__scoped_atomic_store_n, s, p, v, o)
#define __scoped_atomic_exchange(p, v, r, o, s) \
  __TENURE_SCOPED(__scoped_atomic_exchange, s, p, v, r, o)
#define __scoped_atomic_exchange_n(p, v, o, s) \
  __TENURE_SCOPED(__scoped_atomic_exchange_n, s, p, v, o)
#define __scoped_atomic_compare_exchange(p, e, v, w, o, f, s) \
  __TENURE_SCOPED(__scoped_atomic_compare_exchange, s, p, e, v, w, o, f)
#define __scoped_atomic_compare_exchange_n(p, e, v, w, o, f, s) \
  __TENURE_SCOPED(__scoped_atomic_compare_exchange_n, s, p, e, v, w, o, f)
#define __scoped_atomic_fetch_add(p, v, o, s) __TENURE_SCOPED(__scoped_atomic_fetch_add, s, p, v, o)
#define __scoped_atomic_fetch_sub(p, v, o, s) __TENURE_SCOPED(__scoped_atomic_fetch_sub, s, p, v, o)
#define __scoped_atomic_fetch_and(p, v, o, s) __TENURE_SCOPED(__scoped_atomic_fetch_and, s, p, v, o)
#define __scoped_atomic_fetch_or(p, v, o, s) __TENURE_SCOPED(__scoped_atomic_fetch_or, s, p, v, o)
#define __scoped_atomic_fetch_xor(p, v, o, s) __TENURE_SCOPED(__scoped_atomic_fetch_xor, s, p, v, o)
#define __scoped_atomic_fetch_nand(p, v, o, s) \
  __TENURE_SCOPED(__scoped_atomic_fetch_nand, s, p, v, o)
#define __scoped_atomic_fetch_min(p, v, o, s) __TENURE_SCOPED(__scoped_atomic_fetch_min, s, p, v, o)
#define __scoped_atomic_fetch_max(p, v, o, s) __TENURE_SCOPED(__scoped_atomic_fetch_max, s, p, v, o)
#define __scoped_atomic_add_fetch(p, v, o, s) __TENURE_SCOPED(__scoped_atomic_add_fetch, s, p, v, o)
#define __scoped_atomic_sub_fetch(p, v, o, s) __TENURE_SCOPED(__scoped_atomic_sub_fetch, s, p, v, o)
#define __scoped_atomic_and_fetch(p, v, o, s) __TENURE_SCOPED(__scoped_atomic_and_fetch, s, p, v, o)
#define __scoped_atomic_or_fetch(p, v, o, s) __TENURE_SCOPED(__scoped_atomic_or_fetch, s, p, v, o)
#define __scoped_atomic_xor_fetch(p, v, o, s) __TENURE_SCOPED(__scoped_atomic_xor_fetch, s, p, v, o)
#define __scoped_atomic_nand_fetch(p, v, o, s) \
  __TENURE_SCOPED(__scoped_atomic_nand_fetch, s, p, v, o)
#define __scoped_atomic_min_fetch(p, v, o, s) __TENURE_SCOPED(__scoped_atomic_min_fetch, s, p, v, o)
#define __scoped_atomic_max_fetch(p, v, o, s) __TENURE_SCOPED(__scoped_atomic_max_fetch, s, p, v, o)
#define __scoped_atomic_thread_fence(o, s) __TENURE_SCOPED(__scoped_atomic_thread_fence, s, o)
