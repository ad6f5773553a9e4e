// For NVIDIA's GPUs this is apart, since an image that has it needs a thread on the host.

#include "../libc/exit.cpp"
