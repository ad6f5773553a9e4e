// What the runtime needs of omp-tools.h, which is a compiler's to install. A test's tool, which is
// built against that header, holds these to it.

#pragma once

#include <cstddef>
#include <cstdint>

namespace tenure::runtime::ompt {

using Id = uint64_t;
/// ompt_data_t, a word that is the tool's to use.
using Data = uint64_t;
using Time = uint64_t;
using Function = void (*)();
using Lookup = Function (*)(const char* name);

/// ompt_addr_none.
inline void* const kNoAddress = reinterpret_cast<void*>(~uintptr_t{0});

enum class Event : unsigned {
  kTarget = 8,
  kDataOp,
  kSubmit,
  kDeviceInitialize = 12,
  kDeviceFinalize,
  kDeviceLoad,
  kDeviceUnload,
  kMap = 22,
  kTargetEmi = 33,
  kDataOpEmi,
  kSubmitEmi,
  kMapEmi,
};

enum class Endpoint { kBegin = 1, kEnd };

enum class TargetKind { kTarget = 1, kEnterData, kExitData, kUpdate };
/// What `nowait` adds to those.
inline constexpr int kNowaitKinds = 8;

enum class DataOp { kAllocate = 1, kToDevice, kFromDevice, kDelete, kAssociate, kDisassociate };

enum MapFlag : unsigned {
  kTo = 1,
  kFrom = 2,
  kAlloc = 4,
  kRelease = 8,
  kDelete = 16,
  kImplicit = 32
};

enum class SetResult { kError, kNever, kAlways = 5 };

struct StartToolResult {
  int (*initialize)(Lookup lookup, int initial_device, Data* tool_data);
  void (*finalize)(Data* tool_data);
  Data tool_data;
};

/// The type of each event's callback.
template <Event>
struct Callback;
// NOLINTNEXTLINE(bugprone-macro-parentheses): the arguments are a name and types.
#define TENURE_CALLBACK(event, ...)     \
  template <>                           \
  struct Callback<Event::event> {       \
    using Type = void (*)(__VA_ARGS__); \
  }
TENURE_CALLBACK(kDeviceInitialize, int device, const char* type, void* handle, Lookup,
                const char* documentation);
TENURE_CALLBACK(kDeviceFinalize, int device);
TENURE_CALLBACK(kDeviceLoad, int device, const char* file, int64_t offset, void* address_in_file,
                size_t bytes, void* on_host, void* on_device, uint64_t image);
TENURE_CALLBACK(kDeviceUnload, int device, uint64_t image);
TENURE_CALLBACK(kTarget, TargetKind, Endpoint, int device, void* task, Id target, const void* code);
TENURE_CALLBACK(kTargetEmi, TargetKind, Endpoint, int device, void* task, void* target_task,
                Data* target, const void* code);
TENURE_CALLBACK(kDataOp, Id target, Id operation, DataOp, void* from, int from_device, void* to,
                int to_device, size_t bytes, const void* code);
TENURE_CALLBACK(kDataOpEmi, Endpoint, void* target_task, Data* target, Id* operation, DataOp,
                void* from, int from_device, void* to, int to_device, size_t bytes,
                const void* code);
TENURE_CALLBACK(kSubmit, Id target, Id operation, unsigned teams);
TENURE_CALLBACK(kSubmitEmi, Endpoint, Data* target, Id* operation, unsigned teams);
TENURE_CALLBACK(kMap, Id target, unsigned count, void** on_host, void** on_device, size_t* bytes,
                unsigned* flags, const void* code);
TENURE_CALLBACK(kMapEmi, Data* target, unsigned count, void** on_host, void** on_device,
                size_t* bytes, unsigned* flags, const void* code);
#undef TENURE_CALLBACK

/// ompt_record_ompt_t.
struct Record {
  struct Target {
    TargetKind kind;
    Endpoint endpoint;
    int device;
    Id task;
    Id target;
    const void* code;
  };
  struct DataOperation {
    Id id;
    DataOp kind;
    void* from;
    int from_device;
    void* to;
    int to_device;
    size_t bytes;
    Time end;
    const void* code;
  };
  struct Kernel {
    Id id;
    unsigned requested_teams;
    unsigned granted_teams;
    Time end;
  };

  Event type;
  Time time;
  Id thread;
  Id target_id;
  union {
    Target target;
    DataOperation data_operation;
    Kernel kernel;
  };
};
static_assert(sizeof(Record) == 104);

using RequestBuffer = void (*)(int device, void** buffer, size_t* bytes);
using CompleteBuffer = void (*)(int device, void* buffer, size_t bytes, uint64_t first_cursor,
                                int is_owned);

}  // namespace tenure::runtime::ompt
