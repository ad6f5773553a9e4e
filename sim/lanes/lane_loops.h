#pragma once

// The loops over a warp's lanes that instructions are written in. A *body* is a struct with
//
//   template <class Host> static R run(A...);
//
// which calls Host::assign and Host::test with functions of one lane. kForms<Body> compiles it for
// each kind of host. The portable form visits the active lanes one by one, and is the reference.
// The others compute all lanes and keep the active ones, so a lane function must be harmless on any
// bits, and simple enough for the compiler to vectorise.

#include "sim/lanes/host_vectors.h"
#include "sim/lanes/lane_steps.h"
#ifdef __x86_64__
#include "sim/lanes/x86_steps.h"
#endif

namespace tenure::sim {
namespace detail {

template <class Host, class Body, class R, class... A>
constexpr auto form_like(R (*)(A...)) -> R (*)(A...) {
  return Host::template compiled<Body, R, A...>;
}

}  // namespace detail

/// A body as a function of its own, for one kind of host.
template <class Host, class Body>
inline constexpr auto kForm =
    detail::form_like<Host, Body>(decltype(&Body::template run<Portable>){});

template <class Body>
inline constexpr Forms<decltype(&Body::template run<Portable>)> kForms = {
#ifdef __x86_64__
    {kForm<Portable, Body>, kForm<Avx2, Body>, kForm<Avx512, Body>}};
#else
    {kForm<Portable, Body>, kForm<PlainVectors, Body>, kForm<PlainVectors, Body>}};
#endif

}  // namespace tenure::sim
