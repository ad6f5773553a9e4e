// The shipped libcuda.so.1, through its exports.

#include <sys/wait.h>

#include "fixture.h"

namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::Not;

TEST(Violations, ACallBeforeInit) {
  expect_violation("cuCtxSynchronize: cuInit has not succeeded", [] {
    EXPECT_EQ(cuCtxSynchronize(), CUDA_ERROR_NOT_INITIALIZED);
    start();
  });
}

TEST(Violations, AMissingContext) {
  expect_violation("cuMemAlloc_v2: no context is current", [] {
    OK(cuInit(0));
    CUdeviceptr address = 0;
    EXPECT_EQ(cuMemAlloc_v2(&address, 8), CUDA_ERROR_INVALID_CONTEXT);
  });
}

TEST(Violations, AContextThatWasReleased) {
  expect_violation("cuCtxSynchronize: the context has been released", [] {
    start();
    OK(cuDevicePrimaryCtxRelease_v2(0));
    EXPECT_EQ(cuCtxSynchronize(), CUDA_ERROR_CONTEXT_IS_DESTROYED);
  });
  expect_violation("cuDevicePrimaryCtxRelease_v2: the context is not retained", [] {
    start();
    EXPECT_EQ(cuDevicePrimaryCtxRelease_v2(1), CUDA_ERROR_INVALID_CONTEXT);
  });
}

TEST(Violations, UnknownAndDestroyedHandles) {
  expect_violation("cuCtxSetCurrent: unknown context", [] {
    start();
    EXPECT_EQ(cuCtxSetCurrent(reinterpret_cast<CUcontext>(8)), CUDA_ERROR_INVALID_CONTEXT);
  });
  expect_violation("cuStreamQuery: unknown or destroyed stream", [] {
    start();
    EXPECT_EQ(cuStreamQuery(reinterpret_cast<CUstream>(new_event())), CUDA_ERROR_INVALID_HANDLE);
  });
  expect_violation("cuEventDestroy_v2: unknown or destroyed event", [] {
    start();
    CUevent event = new_event();
    OK(cuEventDestroy_v2(event));
    EXPECT_EQ(cuEventDestroy_v2(event), CUDA_ERROR_INVALID_HANDLE);
  });
  expect_violation("cuLaunchKernel: unknown or destroyed function", [] {
    start();
    const Adder adder;
    OK(cuModuleUnload(adder.module));
    EXPECT_EQ(adder.launch(0, nullptr), CUDA_ERROR_INVALID_HANDLE);
  });
  expect_violation("cuMemHostUnregister: no registered range", [] {
    int value = 0;
    start();
    EXPECT_EQ(cuMemHostUnregister(&value), CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED);
  });
}

TEST(Violations, HandlesOfDifferentContexts) {
  expect_violation("cuLaunchKernel: the kernel and the stream", [] {
    start(0);
    const Adder adder;
    start(1);
    EXPECT_EQ(adder.launch(0, nullptr), CUDA_ERROR_INVALID_HANDLE);
  });
  expect_violation("cuEventRecord: the event and the stream", [] {
    start(0);
    CUevent event = new_event();
    start(1);
    EXPECT_EQ(cuEventRecord(event, nullptr), CUDA_ERROR_INVALID_HANDLE);
  });
}

TEST(Violations, ACallAfterShutdown) {
  const auto late = [] { std::atexit([] { cuCtxSynchronize(); }), start(); };
  expect_process({{"TENURE_SIM_SHUTDOWN", "atexit"}}, late,
                 HasSubstr(R"(["cuCtxSynchronize: called after the driver shut down"])"));
  expect_process({{"TENURE_SIM_SHUTDOWN", "finaliser"}}, late, HasSubstr(R"("violations":[])"));
}

bool calls_after_finalisers = false;
[[gnu::destructor]] void finaliser() {
  if (calls_after_finalisers)
    on_exit([](int, void*) { cuCtxSynchronize(); }, nullptr);
}

TEST(Violations, ACallAfterTheFinaliser) {
  expect_process(
      {{"TENURE_SIM_SHUTDOWN", "finaliser"}}, [] { start(), calls_after_finalisers = true; },
      HasSubstr("violation: cuCtxSynchronize: called after the driver shut down"));
}

TEST(Report, CountsWhatAContextTookWithIt) {
  expect_process(
      {},
      [] {
        start(), new_stream(), new_memory(8), Adder();
        OK(cuDevicePrimaryCtxRelease_v2(0));
      },
      HasSubstr(R"("live":{"allocation":1,"context":0,"event":0,"function":1,"link":0,"module":1,)"
                R"("pinned":0,"stream":1})"));
}

TEST(Process, AForkedChildIsRefusedAndWritesNoReport) {
  expect_process(
      {},
      [] {
        start();
        if (fork() == 0)
          std::exit(cuCtxSynchronize());
        int status = 0;
        wait(&status);
        EXPECT_EQ(WEXITSTATUS(status), CUDA_ERROR_NOT_INITIALIZED);
        OK(cuCtxSynchronize());
      },
      AllOf(HasSubstr("driver"), Not(ContainsRegex("driver.*driver"))));
}

TEST(Settings, FailACall) {
  expect_clean(
      [] {
        CUdeviceptr address = 0;
        EXPECT_EQ(cuMemAlloc_v2(&address, 8), CUDA_ERROR_OUT_OF_MEMORY);
        EXPECT_EQ(address, 0);
        new_memory(8);
      },
      {{"TENURE_SIM_FAIL_CALL", "4"}});
}

TEST(Settings, ChooseDevices) {
  expect_clean(
      [] {
        int value = 0;
        size_t bytes = 0;
        OK(cuDeviceGetCount(&value));
        EXPECT_EQ(value, 2);
        OK(cuDeviceGetAttribute(&value, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 0));
        EXPECT_EQ(value, 9);
        OK(cuDeviceTotalMem_v2(&bytes, 1));
        EXPECT_EQ(bytes, 1 << 20);
      },
      {{"TENURE_SIM_NVIDIA_ARCH", " SM_75, sm_80,sm_90"},
       {"CUDA_VISIBLE_DEVICES", "2,0,7,1"},
       {"TENURE_SIM_MEMORY", "1M"}});
}

TEST(Streams, AreOrderedByEventsAndNoMore) {
  expect_clean(
      [] {
        CUstream first = new_stream();
        CUstream second = new_stream();
        CUevent event = new_event();
        const CUdeviceptr cell = new_memory(4);
        Gate gate(first);
        int value = 5;
        OK(cuMemcpyHtoDAsync_v2(cell, &value, 4, first));
        value = 0;  // It has been staged.
        OK(cuEventRecord(event, first));
        OK(cuStreamDestroy_v2(first));
        OK(cuStreamSynchronize(second));
        OK(cuStreamSynchronize(nullptr));

        OK(cuStreamWaitEvent(second, event, 0));
        OK(cuMemHostRegister_v2(&value, 4, 0));
        OK(cuMemcpyDtoHAsync_v2(&value, cell, 4, second));
        EXPECT_EQ(cuStreamQuery(second), CUDA_ERROR_NOT_READY);
        EXPECT_EQ(cuEventQuery(event), CUDA_ERROR_NOT_READY);
        EXPECT_EQ(value, 0);
        gate.open();
        OK(cuStreamSynchronize(second));
        EXPECT_EQ(value, 5);
      },
      {{"TENURE_SIM_DELAY_SEED", "1"}});
}

TEST(Streams, BlockingOnesTakeTurnsWithTheDefault) {
  expect_clean([] {
    CUevent before = new_event();
    CUevent after = new_event();
    OK(cuEventRecord(before, nullptr));
    OK(cuEventSynchronize(before));
    Gate gate(new_stream(CU_STREAM_DEFAULT));
    OK(cuEventRecord(after, nullptr));
    float milliseconds = 0;
    usleep(2000);
    EXPECT_EQ(cuEventElapsedTime_v2(&milliseconds, before, after), CUDA_ERROR_NOT_READY);
    gate.open();
    OK(cuEventSynchronize(after));
    OK(cuEventElapsedTime_v2(&milliseconds, before, after));
    EXPECT_GT(milliseconds, 0);
    EXPECT_EQ(cuEventElapsedTime_v2(&milliseconds, before, new_event()), CUDA_ERROR_INVALID_HANDLE);
  });
}

TEST(Kernels, TalkToTheHostWhileTheyRun) {
  expect_clean([] {
    std::atomic<int> word = 0;
    CUdeviceptr address = 0;
    OK(cuMemHostRegister_v2(&word, 4, 0));
    OK(cuMemHostGetDevicePointer_v2(&address, &word, 0));
    const Adder adder;
    OK(adder.launch(address, nullptr));
    OK(cuModuleUnload(adder.module));
    EXPECT_EQ(cuStreamQuery(nullptr), CUDA_ERROR_NOT_READY);
    word = 1;
    while (word != 11)
      sched_yield();
  });
}

TEST(Kernels, CheckTheirArgumentsAndShape) {
  expect_clean([] {
    const Adder adder;
    struct {
      CUdeviceptr where = 0;
      unsigned amount = 2;
    } arguments;
    OK(cuMemAllocManaged(&arguments.where, 4, CU_MEM_ATTACH_GLOBAL));
    OK(cuMemsetD16Async(arguments.where, 1, 2, nullptr));

    size_t offset = 0;
    size_t bytes = 0;
    EXPECT_EQ(cuFuncGetParamInfo(adder.function, 2, &offset, &bytes), CUDA_ERROR_INVALID_VALUE);
    OK(cuFuncGetParamInfo(adder.function, 1, &offset, &bytes));
    const auto launch = [&](size_t size) {
      void* extra[] = {reinterpret_cast<void*>(CU_LAUNCH_PARAM_BUFFER_POINTER_AS_INT), &arguments,
                       reinterpret_cast<void*>(CU_LAUNCH_PARAM_BUFFER_SIZE_AS_INT), &size, nullptr};
      return cuLaunchKernel(adder.function, 1, 2, 1, 1, 1, 3, 0, nullptr, nullptr, extra);
    };
    EXPECT_EQ(launch(sizeof arguments), CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES);
    OK(launch(offset + bytes));
    EXPECT_EQ(adder.launch(arguments.where, nullptr, 0), CUDA_ERROR_INVALID_VALUE);
    EXPECT_EQ(adder.launch(arguments.where, nullptr, 1025), CUDA_ERROR_INVALID_VALUE);
    OK(cuCtxSynchronize());
    EXPECT_EQ(*reinterpret_cast<int*>(arguments.where), 0x10001 + 12);

    unsigned is_managed = 0;
    OK(cuPointerGetAttribute(&is_managed, CU_POINTER_ATTRIBUTE_IS_MANAGED, arguments.where + 3));
    EXPECT_EQ(is_managed, 1);
  });
}

TEST(Kernels, AFaultSticksToItsContextAndFailsTheRun) {
  expect_process(
      {{"TENURE_SIM_DEVICES", "2"}},
      [] {
        start(0);
        OK(Adder().launch(new_memory(4) + 4, nullptr));
        EXPECT_EQ(cuCtxSynchronize(), CUDA_ERROR_ILLEGAL_ADDRESS);
        CUdeviceptr address = 0;
        EXPECT_EQ(cuMemAlloc_v2(&address, 4), CUDA_ERROR_ILLEGAL_ADDRESS);
        start(1);
        OK(cuCtxSynchronize());
        OK(cuDevicePrimaryCtxRelease_v2(0));
        start(0);
        OK(cuCtxSynchronize());
      },
      HasSubstr("out of bounds"), 1);
}

TEST(Modules, ARefusalGoesToTheLog) {
  expect_clean([] {
    char log[200] = "";
    CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
    void* values[] = {log, reinterpret_cast<void*>(sizeof log)};
    CUmodule module = nullptr;
    EXPECT_EQ(cuModuleLoadDataEx(&module, ".version 8.0 .target sm_90 .address_size 64", 2, options,
                                 values),
              CUDA_ERROR_INVALID_PTX);
    EXPECT_THAT(log, HasSubstr("is for sm_90, and the device is sm_80"));
  });
}

}  // namespace
