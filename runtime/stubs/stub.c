/* A stub only carries a libomptarget's soname and symbol version, so that the loader takes it for
 * that library. The symbols come from the runtime, which it depends on. */
typedef int tenure_stub_is_empty;
