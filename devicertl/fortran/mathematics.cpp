// flang calls these by the names of the C library and of its own runtime. The vendor's library has
// the mathematics itself.

#include "descriptor.h"

using namespace tenure;
using namespace tenure::fortran;

#ifdef __AMDGPU__
#define TENURE_VENDORS_FLOAT(name) __ocml_##name##_f32
#define TENURE_VENDORS_DOUBLE(name) __ocml_##name##_f64
#else
#define TENURE_VENDORS_FLOAT(name) __nv_##name##f
#define TENURE_VENDORS_DOUBLE(name) __nv_##name
#endif

#define TENURE_OF_ONE(name)                                                     \
  extern "C" float TENURE_VENDORS_FLOAT(name)(float);                           \
  extern "C" double TENURE_VENDORS_DOUBLE(name)(double);                        \
  TENURE_ENTRY float name##f(float x) { return TENURE_VENDORS_FLOAT(name)(x); } \
  TENURE_ENTRY double name(double x) { return TENURE_VENDORS_DOUBLE(name)(x); }

#define TENURE_OF_TWO(name, Second)                                      \
  extern "C" float TENURE_VENDORS_FLOAT(name)(float, Second<float>);     \
  extern "C" double TENURE_VENDORS_DOUBLE(name)(double, Second<double>); \
  TENURE_ENTRY float name##f(float x, Second<float> y) {                 \
    return TENURE_VENDORS_FLOAT(name)(x, y);                             \
  }                                                                      \
  TENURE_ENTRY double name(double x, Second<double> y) { return TENURE_VENDORS_DOUBLE(name)(x, y); }

template <class T>
using Real = T;
template <class>
using Integer = i32;

TENURE_OF_ONE(acosh)
TENURE_OF_ONE(asinh)
TENURE_OF_ONE(atanh)
TENURE_OF_ONE(erf)
TENURE_OF_ONE(erfc)
TENURE_OF_ONE(expm1)
TENURE_OF_ONE(j0)
TENURE_OF_ONE(j1)
TENURE_OF_ONE(lgamma)
TENURE_OF_ONE(log1p)
TENURE_OF_ONE(tgamma)
TENURE_OF_ONE(y0)
TENURE_OF_ONE(y1)
TENURE_OF_TWO(fmod, Real)
TENURE_OF_TWO(hypot, Real)
TENURE_OF_TWO(ldexp, Integer)

extern "C" i32 TENURE_VENDORS_FLOAT(ilogb)(float);
extern "C" i32 TENURE_VENDORS_DOUBLE(ilogb)(double);

namespace {

float remainder_of(float x, float y) { return TENURE_VENDORS_FLOAT(fmod)(x, y); }
double remainder_of(double x, double y) { return TENURE_VENDORS_DOUBLE(fmod)(x, y); }
float scale(float x, i32 by) { return TENURE_VENDORS_FLOAT(ldexp)(x, by); }
double scale(double x, i32 by) { return TENURE_VENDORS_DOUBLE(ldexp)(x, by); }

/// A float is exact as a double.
i32 exponent(double x) {
  return x == 0 ? 0 : __builtin_isfinite(x) ? TENURE_VENDORS_DOUBLE(ilogb)(x) + 1 : __INT_MAX__;
}

template <class T>
T modulo(T x, T y) {
  const T rest = remainder_of(x, y);
  return rest != 0 && (rest < 0) != (y < 0) ? rest + y : rest;
}

/// It is scaled by the largest element, so that no square overflows.
template <class T>
T norm(const Descriptor& array) {
  const auto at = [&](u64 index) -> double { return *reinterpret_cast<T*>(array.element(index)); };
  double largest = 0;
  for (u64 index = 0; index < array.count(); ++index)
    largest = __builtin_fmax(largest, __builtin_fabs(at(index)));
  const i32 power = __builtin_isfinite(largest) ? exponent(largest) : 0;
  double sum = 0;
  for (u64 index = 0; index < array.count(); ++index)
    sum += scale(at(index), -power) * scale(at(index), -power);
  return scale(__builtin_sqrt(sum), power);
}

}  // namespace

#define TENURE_DEFINE_INTRINSICS(kind, T, digits, tiny)                                         \
  TENURE_ENTRY T TENURE_FORTRAN(ModReal##kind)(T x, T y, const char*, i32) {                    \
    return remainder_of(x, y);                                                                  \
  }                                                                                             \
  TENURE_ENTRY T TENURE_FORTRAN(ModuloReal##kind)(T x, T y, const char*, i32) {                 \
    return modulo(x, y);                                                                        \
  }                                                                                             \
  TENURE_ENTRY i32 TENURE_FORTRAN(Exponent##kind##_4)(T x) { return exponent(x); }              \
  TENURE_ENTRY T TENURE_FORTRAN(Fraction##kind)(T x) { return scale(x, -exponent(x)); }         \
  TENURE_ENTRY T TENURE_FORTRAN(Scale##kind)(T x, i64 by) {                                     \
    return scale(x, max<i64>(min<i64>(by, __INT_MAX__), -__INT_MAX__));                         \
  }                                                                                             \
  TENURE_ENTRY T TENURE_FORTRAN(Spacing##kind)(T x) {                                           \
    return x == 0 ? (tiny) : max(scale(T{1}, exponent(x) - (digits)), tiny);                    \
  }                                                                                             \
  TENURE_ENTRY T TENURE_FORTRAN(Norm2_##kind)(const Descriptor& array, const char*, i32, i32) { \
    return norm<T>(array);                                                                      \
  }

TENURE_DEFINE_INTRINSICS(4, float, __FLT_MANT_DIG__, __FLT_MIN__)
TENURE_DEFINE_INTRINSICS(8, double, __DBL_MANT_DIG__, __DBL_MIN__)

// For NVIDIA, `tenure fc` has NINT call these in place of LLVM's intrinsic.
#define TENURE_DEFINE_NINT(Result, T, name)                  \
  Result nint_##Result(T) __asm__("nint." #Result "." name); \
  Result nint_##Result(T x) { return static_cast<Result>(__builtin_round(x)); }

TENURE_DEFINE_NINT(i32, float, "f32")
TENURE_DEFINE_NINT(i32, double, "f64")
TENURE_DEFINE_NINT(i64, float, "f32")
TENURE_DEFINE_NINT(i64, double, "f64")
