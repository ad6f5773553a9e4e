// The measures, as an OpenMP program makes them.

#include <omp.h>

#include "measures.h"

extern "C" void* llvm_omp_target_alloc_host(size_t bytes, int device);

namespace {

struct Gpu {
  static char* allocate(size_t bytes) { return checked(omp_target_alloc(bytes, 0)); }
  static char* allocate_pinned(size_t bytes) {
    return checked(llvm_omp_target_alloc_host(bytes, 0));
  }

  struct Lane {
    explicit Lane(Gpu& /*gpu*/) {}

    // Inlined into a loop, a region of clang 16's would take stack for every pass.
    [[gnu::noinline]] static void empty() {
#pragma omp target
      {
      }
    }

    [[gnu::noinline]] static void map4(measures::Arrays& arrays) {
      long* const a = arrays.values[0];
      long* const b = arrays.values[1];
      long* const c = arrays.values[2];
      long* const d = arrays.values[3];
#pragma omp target map(tofrom : a[ : 16], b[ : 16], c[ : 16], d[ : 16])
      ++*a, ++*b, ++*c, ++*d;
    }

    static void upload(char* to, char* from, size_t bytes, bool /*is_pinned*/) {
      REQUIRE(omp_target_memcpy(to, from, bytes, 0, 0, 0, omp_get_initial_device()) == 0);
    }
    static void download(char* to, char* from, size_t bytes, bool /*is_pinned*/) {
      REQUIRE(omp_target_memcpy(to, from, bytes, 0, 0, omp_get_initial_device(), 0) == 0);
    }
  };

 private:
  static char* checked(void* memory) {
    REQUIRE(memory != nullptr);
    return static_cast<char*>(memory);
  }
};

}  // namespace

int main(int argc, char** argv) {
  REQUIRE(argc == 3 && omp_get_num_devices() > 0);
  Gpu gpu;
  return measures::run(gpu, argv + 1);
}
