// A library's constructor holds the dynamic loader's lock. It may offload, though another thread is
// loading the same image and waits for that lock.
// REQUIRES: host && clang-22
// RUN: cc -DLIBRARY -I%S/../constructs/Inputs -shared -fPIC %s -o %t.so
// RUN: %compile -pthread -rdynamic && timeout 60 %run %t %t.so

#include <dlfcn.h>
#include <pthread.h>

#include "expect.h"

void race_to_offload(void);

#ifdef LIBRARY
__attribute__((constructor)) static void start(void) { race_to_offload(); }
#else
static pthread_t thread;

static void* offload(void* unused) {
  int value = 1;
#pragma omp target map(value)
  ++value;
  EXPECT_EQ(value, 2);
  return unused;
}

void race_to_offload(void) {
  pthread_create(&thread, NULL, offload, NULL);
  usleep(200000);
  offload(NULL);
}

int main(int count, char** words) {
  // This starts libomp and the device, but loads no image.
#pragma omp target data map(count)
  {
  }
  EXPECT(dlopen(words[count - 1], RTLD_NOW) != NULL);
  pthread_join(thread, NULL);
}
#endif
