// Included before a C++ program's own device code in a checking build. libstdc++ leaves the members
// of std::string to its library for the host, unless they are inlined, which is done too late here.

#pragma once
#pragma clang system_header

#if defined(__cplusplus) && __has_include(<bits/c++config.h>)
#include <bits/c++config.h>
#undef _GLIBCXX_EXTERN_TEMPLATE
#define _GLIBCXX_EXTERN_TEMPLATE 0
#endif
