#pragma once

// What to try, in the terms of CUDA.

#include <string>

#include "check/words/race.h"

namespace tenure::check {

/// At least one of the two accesses is not OpenMP's.
std::string advise_for_cuda(const RaceGroup& group);

/// For two kernels or copies that nothing orders.
std::string advise_on_streams(bool is_one_of_openmp);

/// "x" if the line that allocated it has `cudaMalloc(&x`, and else nothing.
std::string name_of_cuda_allocation(const Provenance& provenance);

/// Gives it its headline and advice.
void describe_cuda_leak(Finding& finding, const MappedData& mapping);

}  // namespace tenure::check
