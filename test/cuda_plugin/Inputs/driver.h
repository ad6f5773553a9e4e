// The CUDA driver, as a program or a library that also uses CUDA directly sees it.
#pragma once

#include <dlfcn.h>

#include "dynamic_cuda/api/functions.h"
#include "expect.h"

template <class Function>
Function* driver_function(const char* name) {
  static void* const library = dlopen("libcuda.so.1", RTLD_NOW);
  return reinterpret_cast<Function*>(dlsym(library, name));
}

/// Calls a driver function, which must succeed.
#define DRIVER(function, ...) \
  EXPECT_EQ(driver_function<decltype(function)>(#function)(__VA_ARGS__), CUDA_SUCCESS)
