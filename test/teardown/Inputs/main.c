/* With arguments, it opens each LIBRARY and then calls its FUNCTION: main [LIBRARY FUNCTION]... */
#include <dlfcn.h>
#include <stddef.h>

__attribute__((weak)) void first(void);

int main(int argc, char** argv) {
  void (*functions[2])(void) = {first, NULL};
  /* All are opened first: libomptarget 18 loads no image after its first region. */
  for (int i = 0; i < argc / 2; ++i)
    functions[i] = dlsym(dlopen(argv[2 * i + 1], RTLD_NOW), argv[2 * i + 2]);
  for (int i = 0; i < 2 && functions[i]; ++i)
    functions[i]();
  return 0;
}
