// The entries that the compiler calls for device constructs, in every form from clang 14 on.
//
// For `nowait` and `depend` the compiler wraps the call in a task, which libomp orders and gives to
// a helper thread. So the nowait forms read no further arguments: old compilers pass none.

#include "runtime/entries/exported.h"
#include "runtime/entries/kernel_arguments.h"
#include "runtime/mapping/item.h"

namespace tenure::runtime {
namespace {

using Kind = Request::Kind;

/// Clang 14 sends it ahead of the region.
[[gnu::tls_model("initial-exec")]] constinit thread_local uint64_t pushed_trip_count = 0;

/// The result tells the compiled code whether to run the region on the host.
int launch(const Request& request) { return execute(request) ? 0 : -1; }

int launch(Request request, void* region, int32_t teams, int32_t thread_limit) {
  request.region = region;
  request.launch = launch_of(teams, thread_limit, std::exchange(pushed_trip_count, 0));
  return launch(request);
}

}  // namespace

// What the older entries take, and the request that it makes.
#define TENURE_CLAUSES uint32_t count, void **bases, void **begins, int64_t *sizes, int64_t *types
#define TENURE_NAMED_CLAUSES TENURE_CLAUSES, void **names, void **mappers
#define TENURE_REQUEST(kind, is_nowait, ident, ...)   \
  Request {                                           \
    kind, is_nowait, ident, device, TENURE_CALLER, {  \
      count, bases, begins, sizes, types, __VA_ARGS__ \
    }                                                 \
  }

#define TENURE_REGION_ENTRIES(suffix, is_nowait)                                                   \
  TENURE_EXPORT int __tgt_target_kernel##suffix(const Ident* ident, int64_t device, int32_t teams, \
                                                int32_t thread_limit, void* region,                \
                                                const tgt_kernel_args* given) {                    \
    check_version(*given, ident);                                                                  \
    Request request{Kind::kTarget, is_nowait, ident, device, TENURE_CALLER, {}, region};           \
    read_kernel_arguments(*given, teams, thread_limit, request);                                   \
    return launch(request);                                                                        \
  }                                                                                                \
  TENURE_EXPORT int __tgt_target_teams##suffix##_mapper(const Ident* ident, int64_t device,        \
                                                        void* region, TENURE_NAMED_CLAUSES,        \
                                                        int32_t teams, int32_t thread_limit) {     \
    return launch(TENURE_REQUEST(Kind::kTarget, is_nowait, ident, names, mappers), region, teams,  \
                  thread_limit);                                                                   \
  }                                                                                                \
  TENURE_EXPORT int __tgt_target##suffix##_mapper(const Ident* ident, int64_t device,              \
                                                  void* region, TENURE_NAMED_CLAUSES) {            \
    return launch(TENURE_REQUEST(Kind::kTarget, is_nowait, ident, names, mappers), region,         \
                  kNoTeams, 0);                                                                    \
  }                                                                                                \
  TENURE_EXPORT int __tgt_target_teams##suffix(int64_t device, void* region, TENURE_CLAUSES,       \
                                               int32_t teams, int32_t thread_limit) {              \
    return launch(TENURE_REQUEST(Kind::kTarget, is_nowait, nullptr), region, teams, thread_limit); \
  }                                                                                                \
  TENURE_EXPORT int __tgt_target##suffix(int64_t device, void* region, TENURE_CLAUSES) {           \
    return launch(TENURE_REQUEST(Kind::kTarget, is_nowait, nullptr), region, kNoTeams, 0);         \
  }

TENURE_REGION_ENTRIES(, false)
TENURE_REGION_ENTRIES(_nowait, true)

#define TENURE_DATA_ENTRIES(name, kind, is_nowait)                                             \
  TENURE_EXPORT void name##_mapper(const Ident* ident, int64_t device, TENURE_NAMED_CLAUSES) { \
    execute(TENURE_REQUEST(kind, is_nowait, ident, names, mappers));                           \
  }                                                                                            \
  TENURE_EXPORT void name(int64_t device, TENURE_CLAUSES) {                                    \
    execute(TENURE_REQUEST(kind, is_nowait, nullptr));                                         \
  }

TENURE_DATA_ENTRIES(__tgt_target_data_begin, Kind::kEnterData, false)
TENURE_DATA_ENTRIES(__tgt_target_data_begin_nowait, Kind::kEnterData, true)
TENURE_DATA_ENTRIES(__tgt_target_data_end, Kind::kExitData, false)
TENURE_DATA_ENTRIES(__tgt_target_data_end_nowait, Kind::kExitData, true)
TENURE_DATA_ENTRIES(__tgt_target_data_update, Kind::kUpdate, false)
TENURE_DATA_ENTRIES(__tgt_target_data_update_nowait, Kind::kUpdate, true)

TENURE_EXPORT void __kmpc_push_target_tripcount_mapper(const Ident*, int64_t, uint64_t count) {
  pushed_trip_count = count;
}

TENURE_EXPORT void __kmpc_push_target_tripcount(int64_t, uint64_t count) {
  pushed_trip_count = count;
}

TENURE_EXPORT int64_t __tgt_mapper_num_components(const MapperComponents* components) {
  return components->size();
}

TENURE_EXPORT void __tgt_push_mapper_component(MapperComponents* components, void* base,
                                               void* begin, int64_t size, uint64_t type,
                                               const char* name) {
  components->push(base, begin, size, {type}, name);
}

/// libomp calls this in place of a task that has left work unfinished.
TENURE_EXPORT void __tgt_target_nowait_query(void** work) { resume(*work); }

}  // namespace tenure::runtime
