#pragma once

// The driver reads its settings once and reports at exit, so each test is a process of its own, and
// is judged by the report.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <atomic>
#include <functional>

#include "dynamic_cuda/api/functions.h"

using testing::HasSubstr;

#define OK(call) EXPECT_EQ(call, CUDA_SUCCESS)

using Settings = std::initializer_list<std::pair<const char*, const char*>>;

inline void expect_process(Settings settings, const std::function<void()>& body,
                           const testing::Matcher<const std::string&>& errors, int status = 0) {
  const auto process = [&] {
    setenv("TENURE_SIM_REPORT", "/dev/stderr", 1);
    for (const auto& [name, value] : settings)
      setenv(name, value, 1);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    body();
    std::exit(testing::Test::HasFailure() ? 2 : 0);
  };
  EXPECT_EXIT(process(), testing::ExitedWithCode(status), errors);
}

inline CUcontext start(int device = 0) {
  CUcontext context = nullptr;
  OK(cuInit(0));
  OK(cuDevicePrimaryCtxRetain(&context, device));
  OK(cuCtxSetCurrent(context));
  return context;
}

inline void expect_clean(const std::function<void()>& body, Settings settings = {}) {
  expect_process(settings, [&] { start(), body(); }, HasSubstr(R"("violations":[])"));
}

inline void expect_violation(const std::string& text, const std::function<void()>& body) {
  expect_process({{"TENURE_SIM_DEVICES", "2"}}, body, HasSubstr(R"("violations":[")" + text));
}

inline CUstream new_stream(unsigned flags = CU_STREAM_NON_BLOCKING) {
  CUstream stream = nullptr;
  OK(cuStreamCreate(&stream, flags));
  return stream;
}

inline CUevent new_event(unsigned flags = 0) {
  CUevent event = nullptr;
  OK(cuEventCreate(&event, flags));
  return event;
}

inline CUdeviceptr new_memory(size_t bytes) {
  CUdeviceptr address = 0;
  OK(cuMemAlloc_v2(&address, bytes));
  return address;
}

/// A kernel that waits for a word to be other than zero, and then adds `amount` to it.
struct Adder {
  Adder() {
    OK(cuModuleLoadData(&module, R"(.version 7.0 .target sm_70 .address_size 64
      .visible .entry add(.param .u64 where, .param .u32 amount) {
        .reg .b64 %a; .reg .b32 %r; .reg .pred %p;
        ld.param.u64 %a, [where];
      WAIT: ld.volatile.u32 %r, [%a]; setp.eq.u32 %p, %r, 0; @%p bra WAIT;
        ld.param.u32 %r, [amount]; red.add.u32 [%a], %r;
      })"));
    OK(cuModuleGetFunction(&function, module, "add"));
  }

  CUresult launch(CUdeviceptr where, CUstream stream, unsigned threads = 1) const {
    unsigned amount = 10;
    void* parameters[] = {&where, &amount};
    return cuLaunchKernel(function, 1, 1, 1, threads, 1, 1, 0, stream, parameters, nullptr);
  }

  CUmodule module = nullptr;
  CUfunction function = nullptr;
};

/// Holds up a stream until it is opened.
struct Gate {
  explicit Gate(CUstream stream) {
    OK(cuLaunchHostFunc(
        stream, [](void* self) { static_cast<Gate*>(self)->is_open.wait(0); }, this));
  }
  void open() {
    is_open = 1;
    is_open.notify_one();
  }

  std::atomic<int> is_open = 0;
};
