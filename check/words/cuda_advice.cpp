#include "check/words/cuda_advice.h"

#include <fmt/core.h>

#include <algorithm>

#include "check/report/source_files.h"
#include "common/base/text.h"

namespace tenure::check {

std::string advise_on_streams(bool is_one_of_openmp) {
  return is_one_of_openmp
             ? "OpenMP has streams of its own: wait for CUDA's work with cudaStreamSynchronize "
               "before the construct, and for a `nowait` construct with `#pragma omp taskwait` "
               "before the call"
             : "put both in one stream, or make the later one's stream wait for the earlier, with "
               "cudaEventRecord and cudaStreamWaitEvent";
}

std::string advise_for_cuda(const RaceGroup& group) {
  const Race& race = *group.example;
  if (race.distance == Distance::kOtherKernel)
    return advise_on_streams(race.later.sites().dialect() == Dialect::kOpenMp ||
                             race.earlier.sites().dialect() == Dialect::kOpenMp);
  if (race.is_same_value)
    return "let one thread store it, or use atomicExch";
  if (is_atomic(race.later.use) && is_atomic(race.earlier.use))
    return "an atomic with the scope of a block, such as atomicAdd_block, is not atomic for other "
           "blocks: use that of the device";
  std::string apart = group.crosses_teams
                          ? "put the two steps in separate kernels, since blocks cannot wait "
                            "for each other"
                          : "put __syncthreads() between the two, or __syncwarp() if they "
                            "are always of one warp";
  if (is_atomic(race.later.use) || is_atomic(race.earlier.use))
    return "make the other access atomic too, as with cuda::atomic_ref, or " + apart;
  if (race.may_be_ordered)
    return "if a flag or a lock is to order them, it needs __threadfence() before the atomic that "
           "sets it and after the one that sees it; or else " +
           apart;
  const bool is_one_line = is_same_line(race.later.where().place, race.earlier.where().place);
  if (group.is_update() && is_one_line && !race.writer().site->has_several_addresses)
    return "use atomicAdd or its like, or let each block reduce in shared memory first";
  if (group.is_update() && is_one_line)
    return "use atomicAdd or its like where threads update one element, or " + apart;
  if (race.later.site == race.earlier.site)
    return "give each thread an element of its own, or let only one of them store";
  return apart;
}

std::string name_of_cuda_allocation(const Provenance& provenance) {
  Finding found;
  provenance.explain_in(found);
  const SourceFrame& call = found.allocated_at;
  const std::string line = source_line(call.file, call.line).value_or("");
  // A line may hold several calls, and only the column tells which one this is.
  if (call.column == 0 && std::ranges::count(line, ';') > 1)
    return "";
  const size_t start = call.column == 0 ? 0 : line.rfind(';', call.column - 1) + 1;
  const size_t sign = line.find('&', line.find("cuda", start));
  if (sign >= line.find(';', start))
    return "";
  const std::string_view rest = std::string_view(line).substr(sign + 1);
  const std::string_view name = trim(rest.substr(0, rest.find_first_of(",)")));
  return name.find('(') == std::string::npos ? std::string(name) : "";
}

void describe_cuda_leak(Finding& finding, const MappedData& mapping) {
  /// The first whose start matches applies.
  constexpr std::pair<std::string_view, std::string_view> kEndings[] = {
      {"cudaStream", "cudaStreamDestroy"},        {"cudaEvent", "cudaEventDestroy"},
      {"cudaMallocHost", "cudaFreeHost"},         {"cudaHostAlloc", "cudaFreeHost"},
      {"cudaHostRegister", "cudaHostUnregister"}, {"", "cudaFree"}};
  const std::string& call = mapping.clause.construct;
  const auto* const ending = std::ranges::find_if(
      kEndings, [&](const auto& each) { return call.starts_with(each.first); });
  finding.location = finding.allocated_at;
  if (!finding.location.is_known())
    finding.context = call;
  finding.headline =
      mapping.bytes != 0
          ? fmt::format("{} from {} are never given back", format_size(mapping.bytes), call)
          : fmt::format("{} from {} is never destroyed",
                        ending == kEndings ? "a stream" : "an event", call);
  finding.advice = fmt::format("call {} after the last use", ending->second);
}

}  // namespace tenure::check
