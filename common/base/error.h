#pragma once

#include <fmt/core.h>

#include <string>
#include <utility>

namespace tl {
// This version of the library lacks the attribute, and a dropped result is a dropped error.
template <class T, class E>
class [[nodiscard]] expected;
}  // namespace tl

#include <tl/expected.hpp>

namespace tenure {

/// Why something failed, in words for the user: lower case first, no full stop.
struct Error {
  /// The failures that a caller acts on.
  enum class Kind {
    kOther,
    kOutOfMemory,  ///< Emptying a cache may help.
    kDriverGone,   ///< The driver has shut down, and took its handles with it.
    kFailedStart,  ///< A driver is there and has devices, but failed. That is worth a message.
    kMistake,      ///< The program's, found by a memory check. The message is whole as it is.
  };

  std::string message;
  Kind kind = Kind::kOther;
};

template <class T>
using Result = tl::expected<T, Error>;
using Status = Result<void>;
using Failure = tl::unexpected<Error>;

template <class... Args>
[[gnu::cold, gnu::noinline]] Failure fail(Error::Kind kind, fmt::format_string<Args...> format,
                                          Args&&... args) {
  return Failure(Error{fmt::vformat(format, fmt::make_format_args(args...)), kind});
}

template <class... Args>
Failure fail(fmt::format_string<Args...> format, Args&&... args) {
  return fail(Error::Kind::kOther, format, std::forward<Args>(args)...);
}

/// Passes `cause` on, behind what was being done: "loading an image: <cause>".
template <class... Args>
[[gnu::cold, gnu::noinline]] Failure fail(const Error& cause, fmt::format_string<Args...> format,
                                          Args&&... args) {
  if (cause.kind == Error::Kind::kMistake)
    return Failure(cause);
  return fail(cause.kind, "{}: {}", fmt::vformat(format, fmt::make_format_args(args...)),
              cause.message);
}

namespace detail {
inline void take_value(Status&) {}
template <class T>
T take_value(Result<T>& result) {
  return std::move(*result);
}
template <class T>
[[gnu::cold, gnu::noinline]] Failure take_error(Result<T>& result) {
  return Failure(std::move(result.error()));
}
}  // namespace detail

}  // namespace tenure

/// The value of a Result, or else a return of its error from the enclosing function.
#define TENURE_TRY(...)                                   \
  ({                                                      \
    auto tenure_result = (__VA_ARGS__);                   \
    if (!tenure_result) [[unlikely]]                      \
      return ::tenure::detail::take_error(tenure_result); \
    ::tenure::detail::take_value(tenure_result);          \
  })
