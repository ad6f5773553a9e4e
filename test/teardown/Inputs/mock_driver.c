/* A vendor library that shuts itself down at exit, as MOCK_DIES_IN says: "handler" or "finaliser".
 * It counts its handles, and the calls that come too late. */
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPORT __attribute__((visibility("default")))

extern int __cxa_atexit(void (*handler)(void*), void* argument, void* library);

static atomic_int is_dead, calls, late_calls, live_handles;

static void die_if(const char* place) {
  const char* chosen = getenv("MOCK_DIES_IN");
  if (chosen && strcmp(chosen, place) == 0)
    is_dead = 1;
}

static void handler(void) { die_if("handler"); }

static void print_account(void* unused) {
  (void)unused;
  printf("mock: %s, %d late, %d live\n", is_dead && calls > 0 ? "used and dead" : "idle or alive",
         late_calls, live_handles);
}

__attribute__((destructor)) static void finaliser(void) {
  die_if("finaliser");
  __cxa_atexit(print_account, NULL, NULL); /* after every finaliser */
}

EXPORT void mock_init(void) { atexit(handler); }

/* Stands for any call: one that makes a handle, uses one (0) or releases one (-1). */
EXPORT void mock_call(int handles) {
  ++calls;
  late_calls += is_dead;
  live_handles += handles;
}
