#pragma once

/// Exports a C++ function, which may be a template's, under a C name. The loader binds that name to
/// whatever its resolver returns, so no wrapper has to spell out the parameters. A resolver may run
/// before a sanitizer has started.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define TENURE_EXPORT(name, ...)                                                             \
  extern "C" {                                                                               \
  [[gnu::used, gnu::no_sanitize("thread")]] static decltype(&__VA_ARGS__) resolve_##name() { \
    return &__VA_ARGS__;                                                                     \
  }                                                                                          \
  [[gnu::visibility("default"), gnu::ifunc("resolve_" #name)]] decltype(__VA_ARGS__) name;   \
  }
// NOLINTEND(bugprone-macro-parentheses)
