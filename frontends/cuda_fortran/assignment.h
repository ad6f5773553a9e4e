#pragma once

#include "frontends/cuda_fortran/array_descriptor.h"
#include "frontends/cuda_fortran/session.h"

namespace tenure::cuda_fortran {

/// `to = from`, element by element, wherever each lies. `from` is a scalar, or has as many elements
/// as `to`. Either may be a section with gaps.
Status assign(Session& session, const ArrayDescriptor& to, const ArrayDescriptor& from);

}  // namespace tenure::cuda_fortran
