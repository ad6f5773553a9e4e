// This much is also compiled by itself, from clang 17 on, to complete LLVM's runtime for AMD.

#include "../libc/failures.cpp"
#include "../libc/stdio.cpp"
#include "../libc/string.cpp"

#ifdef __AMDGPU__
#include "../libc/amd.cpp"
#include "../libc/exit.cpp"
#else
#include "../libc/nvidia.cpp"
#endif
