// We wrote both the server and the client that tests it. So the client, on the GPU, must also work
// with LLVM's own server.
// REQUIRES: gpu, clang-16
// RUN: %compile -DUNANNOUNCED -idirafter /usr/lib/llvm-19/include \
// RUN:   -DGPU_LANES=%if amd %{64%} %else %{32%} /usr/lib/llvm-19/lib/libllvmlibc_rpc_server.a -lstdc++
// RUN: %run %t | FileCheck %s --match-full-lines
// CHECK-COUNT-3: {{((0123456789){13})}}
// CHECK-NEXT: through a stream
// CHECK-NEXT: 7 printed
// RUN: sh -c 'TENURE_EXIT_TIMEOUT=0 %launch %t exit; test $? = 9'

#include <omp.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "expect.h"

#pragma omp begin declare target
#include "../Inputs/rpc_client.h"
#pragma omp end declare target

#if !defined(__AMDGPU__) && !defined(__NVPTX__) && __has_include(<llvmlibc_rpc_server.h>)
#include <llvmlibc_rpc_server.h>

void* llvm_omp_target_alloc_host(size_t bytes, int device);
void llvm_omp_target_free_host(void* block, int device);

static rpc_device_t server;
static pthread_t thread;
static atomic_int is_stopping;

static void* allocate(uint64_t bytes, void* unused) {
  return memset(llvm_omp_target_alloc_host(bytes, 0), 0, bytes);
}
static void release(void* block, void* unused) { llvm_omp_target_free_host(block, 0); }

static void* serve(void* unused) {
  for (; !is_stopping; usleep(100))
    EXPECT(rpc_handle_server(server) == RPC_STATUS_SUCCESS);
  return NULL;
}

void start_server(void) {
  EXPECT(rpc_server_init(&server, 4, GPU_LANES, allocate, NULL) == RPC_STATUS_SUCCESS);
  EXPECT(rpc_get_client_size() == sizeof client);
  memcpy(&client, rpc_get_client_buffer(server), sizeof client);
  pthread_create(&thread, NULL, serve, NULL);
}

void stop_server(void) {
  is_stopping = 1;
  pthread_join(thread, NULL);
  rpc_server_shutdown(server, release, NULL);
}
#endif
void start_server(void);
void stop_server(void);

int main(int argc, char** argv) {
  start_server();
#pragma omp target update to(client)
  char digits[131] = {0};
  for (int i = 0; i < 130; ++i)
    digits[i] = '0' + i % 10;
  const u64 stream = (u64)stdout;
  u64 written = 0;
#pragma omp target parallel for num_threads(64) map(to : digits) map(written)
  for (int i = 0; i < 3; ++i)
    __atomic_fetch_add(&written, rpc_puts(digits), __ATOMIC_RELAXED);
#pragma omp target parallel num_threads(1)
  {
    rpc_write_to(TO_STREAM, stream, "through a stream\n");
    u64 arguments[2];
    arguments[0] = 7;
    arguments[1] = (u64) "printed";
    rpc_print_to(PRINT_TO_STDOUT, 0, "%d %s\n", arguments);
    if (argc > 1)
      rpc_end(RPC_CALL_EXIT, 9);
  }
  // LLVM's server exits from its own thread.
  if (argc > 1)
    sleep(60);
  stop_server();
  fflush(stdout);
  EXPECT_EQ(written, 3 * 131);
}
