// The library's functions, called by hand: early releases, the cache's bound, and mistakes.
// RUN: %gpu-cc -DDEVICE %s -o %t.image
// RUN: cc -I%{source}/test/constructs/Inputs %s %{mlir-library} -Wl,-rpath,%{build}/lib/tenure -o %t
// RUN: env TENURE_DEBUG=image %run %t %t.image 2>&1 | FileCheck %s --implicit-check-not=unloading
// RUN: env TENURE_MLIR_GPU=" %if amd %{NVIDIA%} %else %{Amd%}" TENURE_SIM=nvidia,amd \
// RUN:   not tenure run -- %t %t.image 2>&1 | FileCheck %s --check-prefix=OTHER
// OTHER: mgpuModuleLoad: the image is for {{.*}}, but this process uses {{.*}} GPUs

#ifdef DEVICE
#include "../Inputs/gpu.h"

KERNEL void add_when_open(volatile int* gate, int* to, const int* from) {
  while (!*gate)
    pause_briefly();
  *to += *from;
}
#else
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#include "expect.h"

void* mgpuModuleLoad(const void*, size_t);
void mgpuModuleUnload(void*);
void* mgpuModuleGetFunction(void*, const char*);
void mgpuLaunchKernel(void*, intptr_t, intptr_t, intptr_t, intptr_t, intptr_t, intptr_t, int32_t,
                      void*, void**, void**, size_t);
void* mgpuStreamCreate(void);
void mgpuStreamDestroy(void*);
void mgpuStreamSynchronize(void*);
void* mgpuEventCreate(void);
void mgpuEventRecord(void*, void*);
void mgpuEventSynchronize(void*);
void mgpuEventDestroy(void*);
void* mgpuMemAlloc(uint64_t, void*, uint8_t);
void mgpuMemFree(void*, void*);
void mgpuMemcpy(void*, const void*, size_t, void*);
void mgpuMemset32(void*, uint32_t, size_t, void*);
void mgpuMemset16(void*, uint16_t, size_t, void*);
void mgpuSetDefaultDevice(int32_t);
void mgpuSpMV(void);
void mgpuLaunchClusterKernel(void);

static char image[1 << 16];
static size_t image_bytes;

// Spaces after its end make an image a different one.
static void* load_variant(size_t spaces) { return mgpuModuleLoad(image, image_bytes + spaces); }

static void launch(void* module, const char* name, intptr_t blocks, void* stream, void** values,
                   size_t count) {
  mgpuLaunchKernel(mgpuModuleGetFunction(module, name), blocks, 1, 1, 1, 1, 1, 0, stream, values,
                   NULL, count);
}

// The kernel cannot finish until every release has returned.
static void release_early(void) {
  void* module = load_variant(0);
  EXPECT(module);
  void* stream = mgpuStreamCreate();
  volatile int* gate = mgpuMemAlloc(sizeof(int), NULL, 1);
  int* to = mgpuMemAlloc(sizeof(int), stream, 0);
  int* from = mgpuMemAlloc(sizeof(int), stream, 0);
  *gate = 0;
  mgpuMemset32(to, 40, 1, stream);
  mgpuMemset32(from, 2, 1, stream);
  launch(module, "add_when_open", 1, stream, (void*[]){&gate, &to, &from}, 3);
  // CHECK: loaded an {{.*}} image
  mgpuModuleUnload(module);
  mgpuMemFree(from, stream);
  void* other = mgpuMemAlloc(sizeof(int), stream, 0);
  EXPECT(other != from);

  for (size_t spaces = 1; spaces <= 32; ++spaces) {
    if (spaces == 32)
      fputs("the cache is full\n", stderr);
    mgpuModuleUnload(load_variant(spaces));
  }
  // CHECK: the cache is full
  // CHECK-NEXT: unloading an image

  *gate = 1;
  int sum = 0;
  mgpuMemcpy(&sum, to, sizeof sum, stream);
  mgpuStreamSynchronize(stream);
  EXPECT(sum == 42);
  mgpuMemFree(other, stream);
  mgpuMemFree(to, stream);
  mgpuMemFree((void*)gate, stream);
  mgpuStreamDestroy(stream);
}

static void copy_everywhere(void) {
  uint16_t* first = mgpuMemAlloc(8, NULL, 0);
  mgpuSetDefaultDevice(1);
  uint16_t* second = mgpuMemAlloc(8, NULL, 0);
  void* stream = mgpuStreamCreate();
  void* event = mgpuEventCreate();
  uint16_t host[4] = {1, 2, 3, 4};
  uint16_t result[4];
  mgpuMemcpy(first, host, 8, stream);
  mgpuMemset16(first + 1, 9, 1, stream);
  mgpuMemcpy(second, first, 8, stream);
  mgpuMemcpy(host, second, 8, stream);
  mgpuMemset16(host + 2, 7, 1, stream);
  mgpuMemcpy(result, host, 8, stream);
  mgpuEventRecord(event, stream);
  mgpuEventSynchronize(event);
  EXPECT(result[0] == 1 && result[1] == 9 && result[2] == 7 && result[3] == 4);
  mgpuEventDestroy(event);
  mgpuStreamDestroy(stream);
  mgpuMemFree(first, NULL);
  mgpuMemFree(second, NULL);
}

static void make_mistakes(void) {
  // CHECK: mgpuModuleLoad: the image (4 bytes) is neither
  EXPECT(!mgpuModuleLoad("junk", 4));
  // CHECK: mgpuModuleLoad: {{.*}}fat binary is damaged
  EXPECT(!mgpuModuleLoad("\x50\xed\x55\xba", 4));
  // CHECK: mgpuSetDefaultDevice: there is no {{.*}} device 7
  mgpuSetDefaultDevice(7);

  void* module = load_variant(0);
  // CHECK: mgpuLaunchKernel: the kernel absent is missing
  launch(module, "absent", 1, NULL, NULL, 0);
  // CHECK: mgpuLaunchKernel: {{.*}} it takes 3 arguments, and was given 0
  launch(module, "add_when_open", 1, NULL, NULL, 0);
  // CHECK: mgpuLaunchKernel: a launch cannot have 4294967297 x 1 x 1 blocks
  launch(module, "add_when_open", (1L << 32) + 1, NULL, NULL, 0);

  void* block = mgpuMemAlloc(16, NULL, 0);
  // CHECK: mgpuMemcpy: 17 bytes at {{.*}} run past the end of the allocation of 16 bytes
  mgpuMemcpy(block, image, 17, NULL);
  mgpuMemFree(block, NULL);
  // A software GPU keeps the block out of use, so a newer one cannot hide the mistake.
  void* newer = mgpuMemAlloc(16, NULL, 0);
  // CHECK: mgpuMemFree: {{.*}} is not a live allocation
  mgpuMemFree(block, NULL);
  EXPECT(newer != block);
  mgpuMemFree(newer, NULL);

  void* stream = mgpuStreamCreate();
  mgpuStreamDestroy(stream);
  // CHECK: mgpuStreamDestroy: {{.*}} is not a live stream
  mgpuStreamDestroy(stream);

  // CHECK: mgpuSpMV is unsupported
  mgpuSpMV();
  // CHECK: mgpuLaunchClusterKernel is unsupported
  mgpuLaunchClusterKernel();
}

int main(int argc, char** argv) {
  FILE* file = fopen(argv[argc - 1], "rb");
  image_bytes = fread(image, 1, sizeof image - 64, file);
  fclose(file);
  for (size_t i = image_bytes; i < sizeof image; ++i)
    image[i] = ' ';
  release_early();
  copy_everywhere();
  make_mistakes();
}
#endif
