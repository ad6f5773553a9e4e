#pragma once

#include <utility>

#include "common/base/error.h"
#include "common/os/messages.h"
#include "common/ownership/ledger.h"

namespace tenure {

/// The device that a release is said to be on, if it fails on this thread. It may be empty.
TENURE_PROCESS_WIDE std::string_view& releasing_device();

[[gnu::cold]] void report_failed_release(Resource kind, const Error& error);

/// The one owner of a handle: it counts the handle in the ledger and releases it when it ends.
///
/// `Release` says how, and is the only place where that release call appears:
///
///   struct CloseDescriptor {
///     using Handle = int;
///     static constexpr Resource kKind = Resource::kDescriptor;
///     Status operator()(int fd) const;
///   };
///
/// It may carry what the call needs, such as the driver's table. A release that fails is reported,
/// and the handle stays live in the ledger; teardown carries on.
template <class Release>
class Owner {
 public:
  using Handle = typename Release::Handle;

  Owner() = default;
  explicit Owner(Handle handle, Release release = {})
      : handle_(handle), release_(std::move(release)), owns_(true) {
    ledger().count_acquired(Release::kKind);
  }
  Owner(Owner&& other) noexcept
      : handle_(other.handle_),
        release_(std::move(other.release_)),
        owns_(std::exchange(other.owns_, false)) {}
  Owner& operator=(Owner other) noexcept {
    std::swap(handle_, other.handle_);
    std::swap(release_, other.release_);
    std::swap(owns_, other.owns_);
    return *this;
  }
  ~Owner() {
    if (!owns_)
      return;
    if (const Status released = release_(handle_))
      ledger().count_released(Release::kKind);
    else
      report_failed_release(Release::kKind, released.error());
  }

  const Handle& get() const { return handle_; }
  explicit operator bool() const { return owns_; }

 private:
  Handle handle_{};
  [[no_unique_address]] Release release_{};
  bool owns_ = false;
};

}  // namespace tenure
