// The entries that the compiler calls for device constructs, in every form from clang 14 on.
//
// For `nowait` and `depend` the compiler wraps the call in a task, which libomp orders and gives to
// a helper thread. So the nowait forms run to the end like the others, and read no further
// arguments: old compilers pass none.

#include "runtime/construct.h"
#include "runtime/devices.h"
#include "runtime/entries/exported.h"
#include "runtime/libomp.h"
#include "runtime/policy.h"
#include "runtime/registry.h"

namespace tenure::runtime {
namespace {

/// Tells the compiled code to run the region on the host.
constexpr int kFallBack = -1;
/// The team count of a region without a teams construct.
constexpr int32_t kNoTeams = -1;
constexpr uint32_t kNewestKernelArguments = 3;

struct Directive {
  std::string_view name;
  /// For LIBOMPTARGET_INFO.
  std::string_view activity;
};
constexpr Directive kTarget{"target region", "Entering OpenMP kernel"};
constexpr Directive kEnter{"target data entry", "Entering OpenMP data region"};
constexpr Directive kExit{"target data exit", "Exiting OpenMP data region"};
constexpr Directive kUpdate{"target update", "Updating OpenMP data"};

/// Clang 14 sends it ahead of the region.
[[gnu::tls_model("initial-exec")]] constinit thread_local uint64_t pushed_trip_count = 0;

std::string name_construct(const Directive& directive, const Ident* ident) {
  const std::string location = location_of(source_of(ident));
  return fmt::format("the {}{}{}", directive.name, location.empty() ? "" : " at ", location);
}

[[noreturn, gnu::cold]] void fail_on(DataEnvironment& environment, const Directive& directive,
                                     const Ident* ident, const Error& error) {
  if (wants(Info::kTable))
    environment.print_table("at the failure");
  const bool has_names = !location_of(source_of(ident)).empty();
  terminate(fmt::format(
      "{} failed on device {}: {}{}", name_construct(directive, ident),
      environment.device().number(), error.message,
      has_names ? "" : "\n  compile with -gline-tables-only for variable names and source lines"));
}

/// Returns if the construct is to run on the host.
[[gnu::cold]] void require_fallback(int64_t number, const Directive& directive,
                                    const Ident* ident) {
  if (devices.count() == 0) {
    if (policy() == Policy::kMandatory)
      terminate(fmt::format("OMP_TARGET_OFFLOAD is mandatory, but {} has no device: {}",
                            name_construct(directive, ident), registry().explain_no_device()));
  } else if (number != devices.count() && number != kDefaultDevice) {
    terminate(fmt::format("{} asks for device {}, but the devices are 0 to {}, and {} is the host",
                          name_construct(directive, ident), number, devices.count() - 1,
                          devices.count()));
  }
}

/// Calls `work(environment, workspace)` and returns 0, unless the construct is for the host.
template <class Work>
int on_device(const Directive& directive, const Ident* ident, int64_t number,
              const Clauses& clauses, Work work) {
  if (number == kDefaultDevice)
    number = libomp::default_device();
  DataEnvironment* environment = devices.find(number);
  if (environment == nullptr) [[unlikely]] {
    require_fallback(number, directive, ident);
    return kFallBack;
  }
  if (wants(Info::kArguments)) [[unlikely]]
    print_clauses(number, directive.activity, source_of(ident), clauses);

  if (const Status started = environment->device().start(); !started) [[unlikely]]
    fail_on(*environment, directive, ident, started.error());
  const BorrowedWorkspace workspace;
  if (const Status done = work(*environment, *workspace); !done) [[unlikely]]
    fail_on(*environment, directive, ident, done.error());
  if (wants(Info::kTable) && &directive == &kTarget) [[unlikely]]
    environment->print_table("after " + name_construct(directive, ident));
  return 0;
}

template <Status (Construct::*Action)()>
void move_data(const Directive& directive, const Ident* ident, int64_t number,
               const Clauses& clauses) {
  on_device(directive, ident, number, clauses,
            [&](DataEnvironment& environment, Workspace& workspace) {
              return (Construct(environment, workspace, source_of(ident), clauses).*Action)();
            });
}

Clauses clauses_of(const tgt_kernel_args& shape) {
  return {shape.argument_count, shape.base_pointers, shape.pointers, shape.sizes,
          shape.types,          shape.names,         shape.mappers};
}

int launch(const Ident* ident, int64_t number, void* region, tgt_kernel_args& shape) {
  const Clauses clauses = clauses_of(shape);
  return on_device(
      kTarget, ident, number, clauses,
      [&](DataEnvironment& environment, Workspace& workspace) -> Status {
        const int device = environment.device().number();
        const HostAddress key = host_address(region);
        void* kernel = workspace.kernels.find(key, device, Registry::generation());
        if (kernel == nullptr) [[unlikely]] {
          kernel = TENURE_TRY(registry().kernel(key, device));
          workspace.kernels.add(key, device, kernel);
        }
        if (clauses.count > 0)
          return Construct(environment, workspace, source_of(ident), clauses).run(kernel, shape);
        Queue queue(environment.device());
        TENURE_TRY(queue.launch(kernel, nullptr, nullptr, shape));
        return queue.wait();
      });
}

/// Before clang 16 the counts are arguments of the call, and -1 means that there is no clause.
tgt_kernel_args old_shape(const Clauses& clauses, uint64_t trip_count, int32_t teams,
                          int32_t thread_limit) {
  return {.version = 2,
          .argument_count = clauses.count,
          .base_pointers = clauses.bases,
          .pointers = clauses.begins,
          .sizes = clauses.sizes,
          .types = clauses.types,
          .names = clauses.names,
          .mappers = clauses.mappers,
          .trip_count = trip_count,
          .teams = {static_cast<uint32_t>(teams == kNoTeams ? 1 : teams)},
          .thread_limit = {static_cast<uint32_t>(std::max(thread_limit, 0))}};
}

[[gnu::noinline]] int launch_other_version(const Ident* ident, int64_t device, int32_t teams,
                                           int32_t thread_limit, void* region,
                                           const tgt_kernel_args& given) {
  if (given.version != 1)
    terminate(fmt::format("{} comes from a compiler that is too new: its arguments have version {}",
                          name_construct(kTarget, ident), given.version));
  // Version 1 ends after the trip count.
  tgt_kernel_args shape = old_shape(clauses_of(given), given.trip_count, teams, thread_limit);
  return launch(ident, device, region, shape);
}

}  // namespace

TENURE_EXPORT int __tgt_target_kernel(const Ident* ident, int64_t device, int32_t teams,
                                      int32_t thread_limit, void* region, tgt_kernel_args* given) {
  if (given->version < 2 || given->version > kNewestKernelArguments) [[unlikely]]
    return launch_other_version(ident, device, teams, thread_limit, region, *given);
  // The caller builds the record for each call, and LLVM's runtime writes to it too.
  if (teams == kNoTeams)
    given->teams[0] = 1;
  return launch(ident, device, region, *given);
}

TENURE_EXPORT int __tgt_target_teams_mapper(const Ident* ident, int64_t device, void* region,
                                            uint32_t count, void** bases, void** begins,
                                            int64_t* sizes, int64_t* types, void** names,
                                            void** mappers, int32_t teams, int32_t thread_limit) {
  tgt_kernel_args shape = old_shape({count, bases, begins, sizes, types, names, mappers},
                                    std::exchange(pushed_trip_count, 0), teams, thread_limit);
  return launch(ident, device, region, shape);
}

TENURE_EXPORT int __tgt_target_mapper(const Ident* ident, int64_t device, void* region,
                                      uint32_t count, void** bases, void** begins, int64_t* sizes,
                                      int64_t* types, void** names, void** mappers) {
  return __tgt_target_teams_mapper(ident, device, region, count, bases, begins, sizes, types, names,
                                   mappers, kNoTeams, 0);
}

TENURE_EXPORT int __tgt_target_teams(int64_t device, void* region, uint32_t count, void** bases,
                                     void** begins, int64_t* sizes, int64_t* types, int32_t teams,
                                     int32_t thread_limit) {
  return __tgt_target_teams_mapper(nullptr, device, region, count, bases, begins, sizes, types,
                                   nullptr, nullptr, teams, thread_limit);
}

TENURE_EXPORT int __tgt_target(int64_t device, void* region, uint32_t count, void** bases,
                               void** begins, int64_t* sizes, int64_t* types) {
  return __tgt_target_teams(device, region, count, bases, begins, sizes, types, kNoTeams, 0);
}

TENURE_EXPORT void __kmpc_push_target_tripcount_mapper(const Ident*, int64_t, uint64_t count) {
  pushed_trip_count = count;
}

TENURE_EXPORT void __kmpc_push_target_tripcount(int64_t, uint64_t count) {
  pushed_trip_count = count;
}

TENURE_EXPORT_ALIAS(__tgt_target_kernel_nowait, __tgt_target_kernel);
TENURE_EXPORT_ALIAS(__tgt_target_teams_nowait_mapper, __tgt_target_teams_mapper);
TENURE_EXPORT_ALIAS(__tgt_target_nowait_mapper, __tgt_target_mapper);
TENURE_EXPORT_ALIAS(__tgt_target_teams_nowait, __tgt_target_teams);
TENURE_EXPORT_ALIAS(__tgt_target_nowait, __tgt_target);

/// The four forms of one data entry.
#define TENURE_DATA_ENTRIES(name, directive, action)                                            \
  TENURE_EXPORT void name##_mapper(const Ident* ident, int64_t device, uint32_t count,          \
                                   void** bases, void** begins, int64_t* sizes, int64_t* types, \
                                   void** names, void** mappers) {                              \
    move_data<&Construct::action>(directive, ident, device,                                     \
                                  {count, bases, begins, sizes, types, names, mappers});        \
  }                                                                                             \
  TENURE_EXPORT void name(int64_t device, uint32_t count, void** bases, void** begins,          \
                          int64_t* sizes, int64_t* types) {                                     \
    name##_mapper(nullptr, device, count, bases, begins, sizes, types, nullptr, nullptr);       \
  }                                                                                             \
  TENURE_EXPORT_ALIAS(name##_nowait_mapper, name##_mapper);                                     \
  TENURE_EXPORT_ALIAS(name##_nowait, name)

TENURE_DATA_ENTRIES(__tgt_target_data_begin, kEnter, enter_data);
TENURE_DATA_ENTRIES(__tgt_target_data_end, kExit, exit_data);
TENURE_DATA_ENTRIES(__tgt_target_data_update, kUpdate, update);

TENURE_EXPORT int64_t __tgt_mapper_num_components(const MapperComponents* components) {
  return components->size();
}

TENURE_EXPORT void __tgt_push_mapper_component(MapperComponents* components, void* base,
                                               void* begin, int64_t size, uint64_t type,
                                               const char* name) {
  components->push(base, begin, size, {type}, name);
}

// libomp calls these for work that a task has left pending, and no task does.
TENURE_EXPORT void __tgt_target_nowait_query(void**) {}
TENURE_EXPORT void __tgt_target_sync(const Ident*, int, void*, void*) {}

}  // namespace tenure::runtime
