#pragma once

// For AMD's GPUs, clang 19 gives a kernel only the block variables that it can trace. Past a call
// through a pointer, or one whose types do not match, it misses those of the callee's own callees,
// which then use memory that belongs to others. So a kernel that may make such a call also calls a
// function that mentions them all.

#include "compiler.h"

namespace tenure {

#if TENURE_LOSES_BLOCK_VARIABLES
[[gnu::noinline, omp::assume("omp_no_parallelism")]] void mention_block_variables();

template <class... Variables>
void mention(Variables&... variables) {
  ([](const void* address) { __asm__ volatile("" ::"v"(address)); }(&variables), ...);
}
#else
inline void mention_block_variables() {}
#endif

/// The part of that for units/barriers.cpp, which only some programs link.
void mention_variables_of_barriers();

}  // namespace tenure
