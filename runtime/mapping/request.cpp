// From a request to its device, and the wait for it.

#include "runtime/mapping/request.h"

#include <unistd.h>

#include "common/base/source_text.h"
#include "common/openmp/libomp.h"
#include "common/settings/info_mask.h"
#include "runtime/devices.h"
#include "runtime/listeners/listeners.h"
#include "runtime/mapping/construct.h"
#include "runtime/policy.h"

namespace tenure::runtime {
namespace {

[[noreturn]] void fail_on(DataEnvironment& environment, const Request& request,
                          const Error& error) {
  if (wants(Info::kTable))
    print_table(environment, "at the failure");
  const bool has_names = !location_of(request.source()).empty();
  terminate(fmt::format(
      "{} failed on device {}: {}{}", request.describe(), environment.number(), reason_for(error),
      has_names ? "" : "\n  compile with -gline-tables-only for variable names and source lines"));
}

/// Returns if the construct is to run on the host.
void require_fallback(int64_t number, const Request& request) {
  if (number == kInitialDevice)
    return;
  if (devices.count() == 0) {
    if (policy() == Policy::kMandatory)
      terminate(fmt::format("OMP_TARGET_OFFLOAD is mandatory, but {} has no device: {}",
                            request.describe(), registry().explain_no_device()));
  } else if (number != devices.count()) {
    terminate(fmt::format("{} asks for device {}, but the devices are 0 to {}, and {} is the host",
                          request.describe(), number, devices.count() - 1, devices.count()));
  }
}

bool has_clause(const Clauses& clauses, uint64_t type) {
  for (uint32_t clause = 0; clause < clauses.count; ++clause)
    if (clauses.type(clause).all(type))
      return true;
  return false;
}

/// A construct that only releases needs nothing of a plugin that has closed.
WhenClosed when_closed(const Request& request) {
  return request.kind == Request::Kind::kExitData && !has_clause(request.clauses, MapType::kFrom)
             ? WhenClosed::kSucceed
             : WhenClosed::kFail;
}

/// A `nowait` construct whose work is queued.
///
/// libomp polls an unfinished task without rest, and wakes every helper thread to do so. So helpers
/// rather sleep until their own construct is done, as long as one stays free. That one leaves its
/// constructs unfinished, starts the others, and looks at them all now and then.
class Deferred {
 public:
  Deferred(DataEnvironment& environment, const Request& request)
      : environment_(environment), request_(request) {
    visit(WhenClosed::kFail, [&](Device& device) {
      return construct_.emplace(environment, device, request_).begin();
    });
  }

  /// Answers whether it is over.
  bool try_to_conclude() {
    if (conclude_if([&] { return construct_->is_done(); }))
      return true;
    if (depth_ == 0) {
      const bool may_sleep = ++sleeping_helpers_ < libomp::helper_count();
      if (may_sleep)
        conclude_if([] { return Result<bool>(true); });
      --sleeping_helpers_;
      if (may_sleep)
        return true;
    }

    construct_->note_deferred();
    // libomp would hand this thread the same task again and again, so the others run within it.
    if (++depth_ < kDeepest)
      libomp::run_another_task();
    if (--depth_ == 0)
      usleep(kPollMicroseconds);
    return conclude_if([&] { return construct_->is_done(); });
  }

 private:
  static constexpr int kDeepest = 256;
  static constexpr useconds_t kPollMicroseconds = 500;

  template <class Body>
  void visit(WhenClosed when_closed, Body body) {
    if (const Status status = environment_.visit(when_closed, body); !status)
      fail_on(environment_, request_, status.error());
  }

  /// It is also over if the plugin has closed.
  template <class Condition>
  bool conclude_if(Condition condition) {
    bool is_over = true;
    visit(WhenClosed::kSucceed, [&](Device&) -> Status {
      is_over = TENURE_TRY(condition());
      return is_over ? construct_->conclude() : Status();
    });
    return is_over;
  }

  static inline constinit std::atomic<int> sleeping_helpers_ = 0;
  /// How many of these this thread is running other tasks within.
  static inline constinit thread_local int depth_ = 0;

  DataEnvironment& environment_;
  const Request request_;
  std::optional<Construct> construct_;
};

/// Answers false if the construct has to run to its end on this thread.
[[gnu::noinline]] bool defer(DataEnvironment& environment, const Request& request) {
  // libomp runs the destructors of a task's private objects each time that it queues the task.
  if (has_clause(request.clauses, MapType::kPrivate))
    return false;
  void** const unfinished = libomp::unfinished_work_of_task();
  if (unfinished == nullptr || *unfinished != nullptr)
    return false;
  if (auto deferred = std::make_unique<Deferred>(environment, request);
      !deferred->try_to_conclude())
    *unfinished = deferred.release();
  return true;
}

}  // namespace

std::string_view Request::name() const {
  constexpr std::string_view kNames[] = {"target", "target enter data", "target exit data",
                                         "target update"};
  return kNames[static_cast<int>(kind)];
}

std::string Request::describe() const {
  constexpr std::string_view kNouns[] = {"region", "data entry", "data exit", "update"};
  const std::string location = location_of(source());
  return fmt::format("the target {}{}{}", kNouns[static_cast<int>(kind)],
                     location.empty() ? "" : " at ", location);
}

[[gnu::flatten]] bool execute(const Request& request) noexcept {
  return without_exceptions([&] {
    const int64_t number =
        request.device == kDefaultDevice ? libomp::default_device() : request.device;
    DataEnvironment* const environment = devices.find(number);
    if (environment == nullptr) [[unlikely]] {
      require_fallback(number, request);
      return false;
    }
    if (request.is_nowait && !environment->properties().is_synchronous &&
        defer(*environment, request))
      return true;

    const Status done = environment->visit(when_closed(request), [&](Device& device) -> Status {
      Construct construct(*environment, device, request);
      TENURE_TRY(construct.begin());
      return construct.conclude();
    });
    if (!done) [[unlikely]]
      fail_on(*environment, request, done.error());
    return true;
  });
}

void resume(void*& work) noexcept {
  without_exceptions([&] {
    if (static_cast<Deferred*>(work)->try_to_conclude())
      delete static_cast<Deferred*>(std::exchange(work, nullptr));
  });
}

}  // namespace tenure::runtime
