// What flang's code calls beyond OpenMP's runtime. It is copied into each file, so it has no state.
// The host has flang's own runtime, but lacks the entries that flang takes any device to have.

#if defined(__AMDGPU__) || defined(__NVPTX__)
#include "../fortran/arrays.cpp"
#include "../fortran/characters.cpp"
#include "../fortran/mathematics.cpp"
#include "../fortran/output.cpp"
#else
#include "../fortran/host_device.cpp"
#endif
