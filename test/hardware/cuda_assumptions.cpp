// What the CUDA plugin and the software GPU take the driver to do, beyond its documents.

#include <dlfcn.h>
#include <gtest/gtest.h>

#include <thread>
#include <vector>

#include "common/device/program_memory.h"
#include "cuda_device.h"

namespace {

class Cuda : public testing::Test {
 protected:
  static constexpr size_t kBytes = 1 << 20;

  Cuda() {
    open_cuda_device();
    CU(cuStreamCreate(&stream_, CU_STREAM_NON_BLOCKING));
    CU(cuMemAlloc_v2(&memory_, kBytes));
    CU(cuModuleLoadData(&module_,
                        ".version 7.0\n.target sm_70\n.address_size 64\n.visible .entry k(.param "
                        ".u32 a) { ret; }"));
  }

  /// Keeps the stream busy for a while.
  void delay() {
    CU(cuLaunchHostFunc(stream_, [](void*) { usleep(20'000); }, nullptr));
  }

  CUstream stream_ = nullptr;
  CUdeviceptr memory_ = 0;
  CUmodule module_ = nullptr;
};

TEST_F(Cuda, AnUploadHasReadPageableMemoryWhenItReturns) {
  for (const size_t bytes : {size_t{16}, kBytes}) {
    std::vector<char> host(bytes, 1);
    delay();
    CU(cuMemcpyHtoDAsync_v2(memory_, host.data(), bytes, stream_));
    host.assign(bytes, 2);
    CU(cuStreamSynchronize(stream_));
    CU(cuMemcpyDtoH_v2(host.data(), memory_, bytes));
    EXPECT_EQ(host.back(), 1) << bytes;
  }
}

TEST_F(Cuda, ADownloadHasWrittenPageableMemoryWhenItReturns) {
  unsigned value = 0;
  delay();
  CU(cuMemsetD32Async(memory_, 7, 1, stream_));
  CU(cuMemcpyDtoHAsync_v2(&value, memory_, sizeof value, stream_));
  EXPECT_EQ(value, 7U);
  CU(cuStreamSynchronize(stream_));
}

TEST_F(Cuda, TheIndexAfterTheLastParameterIsAnInvalidValue) {
  const auto ask =
      reinterpret_cast<decltype(&cuFuncGetParamInfo)>(dlsym(RTLD_DEFAULT, "cuFuncGetParamInfo"));
  if (ask == nullptr)
    GTEST_SKIP() << "the driver is older than CUDA 12.4";
  CUfunction kernel = nullptr;
  size_t offset = 0;
  size_t bytes = 0;
  CU(cuModuleGetFunction(&kernel, module_, "k"));
  EXPECT_EQ(ask(kernel, 0, &offset, &bytes), CUDA_SUCCESS);
  EXPECT_EQ(ask(kernel, 1, &offset, &bytes), CUDA_ERROR_INVALID_VALUE);
}

TEST_F(Cuda, WaitsAndQuestionsAboutPointersNeedNoContext) {
  std::jthread([&] {
    EXPECT_EQ(cuStreamSynchronize(stream_), CUDA_SUCCESS);
    EXPECT_EQ(cuStreamQuery(stream_), CUDA_SUCCESS);
    CUpointer_attribute attribute = CU_POINTER_ATTRIBUTE_MEMORY_TYPE;
    unsigned type = 0;
    void* value = &type;
    EXPECT_EQ(cuPointerGetAttributes(1, &attribute, &value, memory_ + 5), CUDA_SUCCESS);
    EXPECT_EQ(type, CU_MEMORYTYPE_DEVICE);
    EXPECT_EQ(cuPointerGetAttributes(1, &attribute, &value, reinterpret_cast<CUdeviceptr>(&type)),
              CUDA_SUCCESS);
    EXPECT_EQ(type, 0U);
  }).join();
}

TEST_F(Cuda, DeviceMemoryLiesApartFromTheProgramsOwn) {
  EXPECT_FALSE(tenure::is_program_memory(reinterpret_cast<void*>(memory_)));
  EXPECT_TRUE(tenure::is_program_memory(&kBytes));
  const int local = 0;
  EXPECT_TRUE(tenure::is_program_memory(&local));
}

TEST_F(Cuda, ACallbackCannotCallTheDriver) {
  CUresult result = CUDA_SUCCESS;
  const auto callback = [](CUstream, CUresult, void* to) {
    CUdevice device = 0;
    *static_cast<CUresult*>(to) = cuCtxGetDevice(&device);
  };
  CU(cuStreamAddCallback(stream_, callback, &result, 0));
  CU(cuStreamSynchronize(stream_));
  EXPECT_EQ(result, CUDA_ERROR_NOT_PERMITTED);
}

}  // namespace
