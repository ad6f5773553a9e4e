#pragma once

/// A function of libomptarget's interface. runtime.exports gives it its symbol version.
#define TENURE_EXPORT extern "C" [[gnu::visibility("default")]]

/// Within such a function: where the program called it.
#define TENURE_CALLER __builtin_return_address(0)

// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a declarator.
#define TENURE_EXPORT_ALIAS(name, original) \
  TENURE_EXPORT [[gnu::alias(#original)]] decltype(original) name

/// Also answers for libomp's function of the same name, which a program binds to since libomp comes
/// first on its link line. That one looks for ours behind itself, and a preloaded runtime is ahead.
#define TENURE_EXPORT_FOR_LIBOMP(name)           \
  TENURE_EXPORT_ALIAS(for_libomp_##name, name);  \
  __asm__(".symver for_libomp_" #name ", " #name \
          "@VERSION\n"                           \
          ".symver " #name ", " #name "@@@VERS1.0")
