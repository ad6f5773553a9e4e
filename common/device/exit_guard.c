/* A library whose only job is its place in the exit order.
 *
 * A plugin loads it just before the vendor's library, and calls it just after the vendor's init.
 * The handler then runs before the vendor's own exit handlers, which were registered earlier. And
 * atexit ties a handler to the library that calls it, so if finalisers come first, it runs with
 * this library's: before the vendor's. */
#include <stdlib.h>

__attribute__((visibility("default"))) void tenure_guard_at_exit(void (*handler)(void)) {
  atexit(handler);
}
