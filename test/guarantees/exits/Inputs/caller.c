/* A program without OpenMP. It is linked with leaver.c's library, or else opens it:
 *
 *   caller WAY [LIBRARY [close]] */
#include <dlfcn.h>

#include "expect.h"

__attribute__((weak)) int offload_and_leave(const char* way);

int main(int argc, char** argv) {
  if (argc == 2)
    return offload_and_leave(argv[1]);
  void* library = dlopen(argv[2], RTLD_NOW);
  EXPECT(library);
  const int status = ((int (*)(const char*))dlsym(library, "offload_and_leave"))(argv[1]);
  if (argc == 4)
    EXPECT_EQ(dlclose(library), 0);
  return status;
}
