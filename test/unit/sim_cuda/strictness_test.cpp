// What hardware refuses or makes its caller wait for, and what other runtimes ask of the driver.

#include <elf.h>
#include <pthread.h>

#include <thread>

#include "fixture.h"

namespace {

CUresult load(const std::string& ptx) {
  CUmodule module = nullptr;
  return cuModuleLoadData(&module, ptx.c_str());
}

CUfunction kernel_of(const std::string& text) {
  CUmodule module = nullptr;
  CUfunction function = nullptr;
  OK(cuModuleLoadData(&module, (".version 7.0 .target sm_70 .address_size 64 " + text).c_str()));
  OK(cuModuleGetFunction(&function, module, "k"));
  return function;
}

int attribute(CUdevice_attribute which, CUdevice device) {
  int value = 0;
  OK(cuDeviceGetAttribute(&value, which, device));
  return value;
}

TEST(Hardware, DevicesAreAsWideAsTheirModels) {
  expect_clean(
      [] {
        EXPECT_EQ(attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 0), 108);
        EXPECT_EQ(attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 1), 132);
        EXPECT_EQ(attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, 1), 227 << 10);
      },
      {{"TENURE_SIM_NVIDIA_ARCH", "sm_80,sm_90"}});
  expect_clean([] { EXPECT_EQ(attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 0), 3); },
               {{"TENURE_SIM_COMPUTE_UNITS", "3"}});
}

TEST(Hardware, OccupancyFollowsRegistersAndSharedMemory) {
  expect_clean([] {
    const auto best = [](CUfunction kernel, size_t shared_bytes, int limit) {
      std::pair<int, int> shape;
      OK(cuOccupancyMaxPotentialBlockSize(&shape.first, &shape.second, kernel, nullptr,
                                          shared_bytes, limit));
      return shape;
    };
    CUfunction lean = kernel_of(".visible .entry k() .maxnreg 32 { ret; }");
    EXPECT_EQ(best(lean, 0, 0), std::pair(2 * 108, 1024));
    EXPECT_EQ(best(lean, 0, 200), std::pair(16 * 108, 128));
    EXPECT_EQ(best(lean, 40 << 10, 200), std::pair(4 * 108, 200));
    EXPECT_EQ(best(kernel_of(".visible .entry k() { ret; }"), 0, 0), std::pair(108, 1024));
  });
}

TEST(Hardware, ADownloadToPageableMemoryHoldsItsCaller) {
  expect_clean([] {
    CUstream stream = new_stream();
    const CUdeviceptr cell = new_memory(4);
    Gate gate(stream);
    OK(cuMemsetD32Async(cell, 5, 1, stream));
    const std::jthread opener([&] { usleep(20'000), gate.open(); });
    int value = 0;
    OK(cuMemcpyDtoHAsync_v2(&value, cell, 4, stream));
    EXPECT_EQ(value, 5);
  });
}

TEST(Hardware, ReadOnlyPagesNeedTheirFlag) {
  expect_clean([] {
    static const int kConstant[] = {7};
    void* const pages = const_cast<int*>(kConstant);
    EXPECT_EQ(cuMemHostRegister_v2(pages, 4, 0), CUDA_ERROR_INVALID_VALUE);
    OK(cuMemHostRegister_v2(pages, 4, CU_MEMHOSTREGISTER_READ_ONLY));
    EXPECT_EQ(cuMemcpyDtoH_v2(pages, new_memory(4), 4), CUDA_ERROR_INVALID_VALUE);
  });
}

TEST(Hardware, PtxMustSuitTheDriverAndTheDevice) {
  expect_process(
      {{"TENURE_SIM_CUDA_VERSION", " 12.6"}, {"TENURE_SIM_NVIDIA_ARCH", "sm_103"}},
      [] {
        start();
        OK(load(".version 8.5 .target sm_100f .address_size 64"));
        EXPECT_EQ(load(".version 8.5 .target sm_100a .address_size 64"), CUDA_ERROR_INVALID_PTX);
        EXPECT_EQ(load(".version 8.6 .target sm_80 .address_size 64"),
                  CUDA_ERROR_UNSUPPORTED_PTX_VERSION);
        EXPECT_EQ(load(R"(.version 8.0 .target sm_80 .address_size 64
          .visible .entry k() { .shared .b8 big[49153]; st.shared.u8 [big], 0; })"),
                  CUDA_ERROR_INVALID_PTX);
      },
      testing::AllOf(HasSubstr("PTX 8.6 is newer than the driver, CUDA 12.6"),
                     HasSubstr("k declares 49153 bytes of shared memory")));
}

TEST(Hardware, LoadingAKernelWaitsForTheContext) {
  const auto expect_wait = [](bool at_lookup) {
    CUmodule module = nullptr;
    CUfunction function = nullptr;
    const auto load = [&] {
      OK(cuModuleLoadData(&module, ".version 7.0 .target sm_70 .address_size 64 .entry k() {}"));
    };
    const auto look_up = [&] { OK(cuModuleGetFunction(&function, module, "k")); };
    load();
    Gate gate(new_stream());
    at_lookup ? load() : look_up();
    std::atomic<bool> has_returned = false;
    const std::jthread other([&] {
      start();
      at_lookup ? look_up() : load();
      has_returned = true;
    });
    std::this_thread::sleep_for(std::chrono::milliseconds(30));
    EXPECT_FALSE(has_returned);
    gate.open();
  };
  expect_clean([&] { expect_wait(true); });
  expect_clean([&] { expect_wait(false); }, {{"CUDA_MODULE_LOADING", "EAGER"}});
  expect_clean([&] { expect_wait(false); }, {{"TENURE_SIM_CUDA_VERSION", "12.1"}});
}

TEST(Hardware, ACopyMustNotSpanPinnedAndPageableMemory) {
  expect_clean([] {
    static char host[300];
    const CUdeviceptr device = new_memory(sizeof host);
    OK(cuMemHostRegister_v2(host + 100, 100, 0));
    for (const size_t first : {0, 100, 200})
      OK(cuMemcpyHtoD_v2(device, host + first, 100));
    EXPECT_EQ(cuMemcpyHtoD_v2(device, host, 300), CUDA_ERROR_INVALID_VALUE);
    EXPECT_EQ(cuMemcpyHtoD_v2(device, host, 101), CUDA_ERROR_INVALID_VALUE);
    EXPECT_EQ(cuMemcpyDtoH_v2(host + 100, device, 101), CUDA_ERROR_INVALID_VALUE);
  });
}

TEST(Hardware, ACubinThatClaimsTooMuchIsRefusedUnread) {
  expect_process(
      {},
      [] {
        start();
        const Elf64_Ehdr header{.e_ident = {ELFMAG0, 'E', 'L', 'F', ELFCLASS64, ELFDATA2LSB},
                                .e_machine = EM_CUDA,
                                .e_shoff = UINT64_MAX,
                                .e_shnum = 1};
        CUmodule module = nullptr;
        EXPECT_EQ(cuModuleLoadData(&module, &header), CUDA_ERROR_INVALID_IMAGE);
      },
      HasSubstr("claims more than the limit"));
}

TEST(Hardware, TheHeapKeepsItsSizeOnceAKernelCanUseIt) {
  expect_clean([] {
    const auto launch = [](CUfunction kernel) {
      OK(cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, nullptr));
    };
    launch(kernel_of(".visible .entry k() { ret; }"));
    OK(cuCtxSetLimit(CU_LIMIT_MALLOC_HEAP_SIZE, 1 << 20));
    launch(kernel_of(R"(.extern .func free(.param .b64 p);
      .visible .entry k() { .param .b64 p; st.param.b64 [p], 0; call free, (p); })"));
    EXPECT_EQ(cuCtxSetLimit(CU_LIMIT_MALLOC_HEAP_SIZE, 2 << 20), CUDA_ERROR_INVALID_VALUE);
    OK(cuCtxSynchronize());
  });
}

TEST(Copies, RowsAreFilledAndTheirGapsAreNot) {
  expect_clean([] {
    char text[] = "........";
    const CUdeviceptr cells = new_memory(sizeof text);
    OK(cuMemcpyHtoD_v2(cells, text, sizeof text));
    OK(cuMemsetD2D8Async(cells, 3, 'x', 2, 3, nullptr));
    EXPECT_EQ(cuMemsetD2D16Async(cells, 3, 0, 1, 2, nullptr), CUDA_ERROR_INVALID_VALUE);
    OK(cuMemcpyDtoH_v2(text, cells, sizeof text));
    EXPECT_STREQ(text, "xx.xx.xx");
  });
}

TEST(Streams, ACallbackRunsAfterAFaultAndCanCallNothing) {
  expect_process(
      {},
      [] {
        start();
        CUstream stream = new_stream();
        const Adder adder;
        Gate gate(stream);
        OK(adder.launch(0, stream));
        std::pair<CUresult, CUresult> seen;
        const auto callback = [](CUstream own, CUresult status, void* to) {
          *static_cast<decltype(seen)*>(to) = {status, cuStreamQuery(own)};
        };
        OK(cuStreamAddCallback(stream, callback, &seen, 0));
        gate.open();
        EXPECT_EQ(cuStreamSynchronize(stream), CUDA_ERROR_ILLEGAL_ADDRESS);
        EXPECT_EQ(seen, std::pair(CUDA_ERROR_ILLEGAL_ADDRESS, CUDA_ERROR_NOT_PERMITTED));
      },
      HasSubstr("null pointer"), 1);
}

TEST(Contexts, ASecondOneLeavesTheFirstAsItWas) {
  expect_clean([] {
    const CUdeviceptr cell = new_memory(4);
    CUcontext first = nullptr;
    CUcontext current = nullptr;
    OK(cuCtxGetCurrent(&first));
    OK(cuCtxCreate_v2(&current, 0, 0));
    EXPECT_NE(current, first);
    OK(cuCtxDestroy_v2(current));
    OK(cuCtxGetCurrent(&current));
    EXPECT_EQ(current, first);
    OK(cuMemFree_v2(cell));
  });
}

TEST(Process, AThreadThatCannotStartIsNamed) {
  expect_process(
      {},
      [] {
        start();
        pthread_attr_t huge_stack;
        pthread_attr_init(&huge_stack);
        pthread_attr_setstacksize(&huge_stack, size_t{1} << 50);
        pthread_setattr_default_np(&huge_stack);
        EXPECT_EQ(cuEventRecord(new_event(), nullptr), CUDA_ERROR_OPERATING_SYSTEM);
      },
      HasSubstr("software GPU: cannot start a thread for a stream"));
}

}  // namespace
