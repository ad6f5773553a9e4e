// The entries that the compiler calls for device constructs, in every form from clang 14 on.
//
// For `nowait` and `depend` the compiler wraps the call in a task, which libomp orders and gives to
// a helper thread. So the nowait forms read no further arguments: old compilers pass none.

#include "runtime/entries/exported.h"
#include "runtime/idling.h"
#include "runtime/mapping/item.h"
#include "runtime/mapping/request.h"
#include "runtime/policy.h"

namespace tenure::runtime {
namespace {

using Kind = Request::Kind;
using openmp::LaunchRequest;

/// The team count of a region without a teams construct.
constexpr int32_t kNoTeams = -1;

/// Clang 14 sends it ahead of the region.
[[gnu::tls_model("initial-exec")]] constinit thread_local uint64_t pushed_trip_count = 0;

/// Before clang 16 the counts are arguments of the call. The result tells the compiled code whether
/// to run the region on the host.
int launch(Request&& request, int32_t teams, int32_t thread_limit, uint64_t trip_count) {
  request.launch = LaunchRequest::of(teams == kNoTeams ? 1 : teams, thread_limit, trip_count);
  return execute(request) ? 0 : -1;
}

/// From clang 15 the rest comes in a record, whose first version ends after the trip count.
inline int launch(Request& request, int32_t teams, int32_t thread_limit,
                  const tgt_kernel_args& given) {
  constexpr uint64_t kNowait = 1;
  if ((given.version < 1 || given.version > 3) &&
      given.version != LaunchRequest::kVersionWithEnvironmentLast) [[unlikely]]
    terminate(fmt::format("{} comes from a compiler that is too new: its arguments have version {}",
                          request.describe(), given.version));
  request.clauses = {given.argument_count, given.base_pointers, given.pointers, given.sizes,
                     given.types,          given.names,         given.mappers};
  if (given.version == 1) [[unlikely]]
    return launch(Request{request}, teams, thread_limit, given.trip_count);
  request.is_nowait |= (given.flags & kNowait) != 0;
  request.launch = LaunchRequest::of(given);
  if (teams == kNoTeams)
    request.launch.teams = 1;
  return execute(request) ? 0 : -1;
}

}  // namespace

// What the entries without a record take, and the request that it makes.
#define TENURE_CLAUSES                                                                       \
  uint32_t count, void **bases, void **begins, int64_t *sizes, int64_t *types, void **names, \
      void **mappers
#define TENURE_REQUEST(kind, is_nowait, region)          \
  Request(kind, is_nowait, ident, device, TENURE_CALLER, \
          {count, bases, begins, sizes, types, names, mappers}, region)

#define TENURE_ENTRIES(suffix, is_nowait)                                                          \
  TENURE_EXPORT int __tgt_target_kernel##suffix(const Ident* ident, int64_t device, int32_t teams, \
                                                int32_t thread_limit, void* region,                \
                                                const tgt_kernel_args* given) {                    \
    Request request(Kind::kTarget, is_nowait, ident, device, TENURE_CALLER, {}, region);           \
    return launch(request, teams, thread_limit, *given);                                           \
  }                                                                                                \
  TENURE_EXPORT int __tgt_target_teams##suffix##_mapper(const Ident* ident, int64_t device,        \
                                                        void* region, TENURE_CLAUSES,              \
                                                        int32_t teams, int32_t thread_limit) {     \
    return launch(TENURE_REQUEST(Kind::kTarget, is_nowait, region), teams, thread_limit,           \
                  std::exchange(pushed_trip_count, 0));                                            \
  }                                                                                                \
  TENURE_EXPORT int __tgt_target##suffix##_mapper(const Ident* ident, int64_t device,              \
                                                  void* region, TENURE_CLAUSES) {                  \
    return launch(TENURE_REQUEST(Kind::kTarget, is_nowait, region), kNoTeams, 0,                   \
                  std::exchange(pushed_trip_count, 0));                                            \
  }                                                                                                \
  TENURE_DATA_ENTRY(__tgt_target_data_begin##suffix##_mapper, Kind::kEnterData, is_nowait)         \
  TENURE_DATA_ENTRY(__tgt_target_data_end##suffix##_mapper, Kind::kExitData, is_nowait)            \
  TENURE_DATA_ENTRY(__tgt_target_data_update##suffix##_mapper, Kind::kUpdate, is_nowait)

#define TENURE_DATA_ENTRY(name, kind, is_nowait)                                \
  TENURE_EXPORT void name(const Ident* ident, int64_t device, TENURE_CLAUSES) { \
    execute(TENURE_REQUEST(kind, is_nowait, nullptr));                          \
  }

TENURE_ENTRIES(, false)
TENURE_ENTRIES(_nowait, true)

TENURE_EXPORT void __kmpc_push_target_tripcount_mapper(const Ident*, int64_t, uint64_t count) {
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
TENURE_EXPORT void __tgt_target_nowait_query(void** work) {
  idling::begin_work();
  resume(*work);
  idling::end_work(*work == nullptr);
}

}  // namespace tenure::runtime
