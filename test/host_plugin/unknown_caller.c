// A libomptarget whose soname we do not know is refused, with a message.
// REQUIRES: clang-16
// RUN: cc -DLIBRARY -shared -fPIC -Wl,-soname,libomptarget.so.17git %s -o %t.so
// RUN: cc %s -o %t && %t %t.so %{build}/lib/tenure/libtenure_host.so 2>&1 | FileCheck %s
// CHECK: tenure: error: libomptarget.so.17git is not a libomptarget that Tenure's plugins know
// CHECK: 0 devices

#include <dlfcn.h>
#include <stdio.h>

#ifdef LIBRARY
void count_devices(const char* plugin) {
  int (*count)(void) = dlsym(dlopen(plugin, RTLD_NOW), "__tgt_rtl_number_of_devices");
  printf("%d devices\n", count());
}
#else
int main(int argc, char** argv) {
  void (*count_devices)(const char*) = dlsym(dlopen(argv[1], RTLD_NOW), "count_devices");
  count_devices(argv[argc - 1]);
}
#endif
