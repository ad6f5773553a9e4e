#pragma once

// The part of OpenMP's tools interface that tells of tasks. The numbers are the specification's.

#include <cstdint>

namespace tenure::check::ompt {

/// What a tool keeps with a task or a parallel region. It starts null.
template <class T>
struct Data {
  T* value;
};

using Function = void (*)();
using Lookup = Function (*)(const char* name);

struct StartToolResult {
  int (*initialize)(Lookup lookup, int initial_device, void* tool_data);
  void (*finalize)(void* tool_data);
  uint64_t tool_data;
};

enum class Event {
  kParallelBegin = 3,
  kParallelEnd = 4,
  kTaskCreate = 5,
  kTaskSchedule = 6,
  kImplicitTask = 7,
  kMutexReleased = 17,
  kDependences = 18,
  kSyncRegion = 23,
  kMutexAcquired = 27,
  kFlush = 29,
};

enum class Endpoint { kBegin = 1, kEnd = 2 };

inline constexpr int kIsTaskwait = 0x10;
inline constexpr int kIsUndeferred = 0x0800'0000;

enum class TaskStatus {
  kComplete = 1,
  kCancel = 3,
  kDetach = 4,
  kEarlyFulfill = 5,
  kLateFulfill = 6,
  kTaskwaitComplete = 8,
};

/// Any other is a barrier.
enum class SyncRegion { kTaskwait = 5, kTaskgroup = 6, kReduction = 7 };

struct Dependence {
  enum class Type {
    kIn = 1,
    kSource = 5,
    kSink = 6,
    kSet = 7,
    kOutAllMemory = 34,
    kInOutAllMemory = 35
  };

  uintptr_t address;
  Type type;
};

}  // namespace tenure::check::ompt
