// The measures, with the fewest calls of the CUDA driver that do the work.

#include "cuda_device.h"
#include "measures.h"

namespace {

using measures::Arrays;

constexpr const char* kPtx = R"(.version 7.0
.target sm_70
.address_size 64
.visible .entry empty() { ret; }
.visible .entry map4(.param .u64 arrays) {
  .reg .b64 %a;
  ld.param.u64 %a, [arrays];
  red.global.add.u64 [%a], 1;
  red.global.add.u64 [%a+128], 1;
  red.global.add.u64 [%a+256], 1;
  red.global.add.u64 [%a+384], 1;
  ret;
})";

CUdeviceptr on_device(const char* address) { return reinterpret_cast<CUdeviceptr>(address); }

struct Gpu {
  Gpu() {
    CUmodule module = nullptr;
    CU(cuModuleLoadData(&module, kPtx));
    CU(cuModuleGetFunction(&empty, module, "empty"));
    CU(cuModuleGetFunction(&map4, module, "map4"));
  }

  static char* allocate(size_t bytes) {
    CUdeviceptr memory = 0;
    CU(cuMemAlloc_v2(&memory, bytes));
    return reinterpret_cast<char*>(memory);
  }
  static char* allocate_pinned(size_t bytes) {
    void* memory = nullptr;
    CU(cuMemHostAlloc(&memory, bytes, 0));
    return static_cast<char*>(memory);
  }

  class Lane {
   public:
    explicit Lane(Gpu& gpu) : gpu_(gpu) { CU(cuStreamCreate(&stream_, CU_STREAM_NON_BLOCKING)); }

    void empty() {
      launch(gpu_.empty, nullptr);
      wait();
    }

    void map4(Arrays& arrays) {
      constexpr size_t kBytes = sizeof arrays.values[0];
      CU(cuCtxSetCurrent(gpu_.context));
      for (int i = 0; i < Arrays::kCount; ++i)
        CU(cuMemcpyHtoDAsync_v2(arrays_ + i * kBytes, arrays.values[i], kBytes, stream_));
      void* parameters[] = {&arrays_};
      launch(gpu_.map4, parameters);
      for (int i = 0; i < Arrays::kCount; ++i)
        CU(cuMemcpyDtoHAsync_v2(arrays.values[i], arrays_ + i * kBytes, kBytes, stream_));
      wait();
    }

    void upload(char* to, char* from, size_t bytes, bool /*is_pinned*/) {
      CU(cuMemcpyHtoDAsync_v2(on_device(to), from, bytes, stream_));
      wait();
    }
    void download(char* to, char* from, size_t bytes, bool /*is_pinned*/) {
      CU(cuMemcpyDtoHAsync_v2(to, on_device(from), bytes, stream_));
      wait();
    }

   private:
    void launch(CUfunction kernel, void** parameters) {
      CU(cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, stream_, parameters, nullptr));
    }
    void wait() { CU(cuStreamSynchronize(stream_)); }

    Gpu& gpu_;
    CUstream stream_ = nullptr;
    CUdeviceptr arrays_ = on_device(allocate(sizeof(Arrays)));
  };

  CUcontext context = open_cuda_device();
  CUfunction empty = nullptr;
  CUfunction map4 = nullptr;
};

}  // namespace

int main(int argc, char** argv) {
  REQUIRE(argc == 3);
  Gpu gpu;
  return measures::run(gpu, argv + 1);
}
