// The plugin starts no thread. The software GPU does, which shows that we would see one.
// In a sanitized build, one shared C++ library starts every thread.
// REQUIRES: clang-16 && !sanitized
// RUN: %compile -D_GNU_SOURCE -rdynamic && %run %t \
// RUN:   | FileCheck %s --implicit-check-not=libomptarget --implicit-check-not=libtenure

// CHECK: a thread for {{.*}}libhsa-runtime64.so

#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>

int pthread_create(pthread_t* thread, const pthread_attr_t* attributes, void* (*start)(void*),
                   void* argument) {
  Dl_info caller;
  dladdr(__builtin_return_address(0), &caller);
  printf("a thread for %s\n", caller.dli_fname);
  int (*real)(pthread_t*, const pthread_attr_t*, void* (*)(void*), void*) =
      dlsym(RTLD_NEXT, "pthread_create");
  return real(thread, attributes, start, argument);
}

int main(void) {
  static int values[100000];
#pragma omp target map(tofrom : values)
  values[0] = 1;
}
