#include "check/costs/counts.h"

namespace tenure::check {

void Traffic::add(const Traffic& other) {
  variable_bytes = std::max(variable_bytes, other.variable_bytes);
  requests += other.requests;
  steps += other.steps;
  ideal_steps += other.ideal_steps;
  bytes += other.bytes;
  repeats += other.repeats;
  used_bytes |= other.used_bytes;
  lanes += other.lanes;
  stray_steps += other.stray_steps;
  lowest = std::min(lowest, other.lowest);
  highest = std::max(highest, other.highest);
  consider(other.worst, other.worst_excess);
}

void Traffic::consider(const Request& request, uint32_t excess) {
  if (std::tie(excess, request) <= std::tie(worst_excess, worst))
    return;
  worst = request;
  worst_excess = excess;
}

void Counts::add(const Counts& other) {
  for (const auto& [key, run] : other.runs) {
    const auto [known, is_new] = runs.try_emplace(key, run);
    if (is_new)
      continue;
    RunCounts& sum = known->second;
    sum.times += run.times;
    sum.lanes += run.lanes;
    sum.turnout.threads += run.turnout.threads;
    sum.turnout.teams += run.turnout.teams;
  }
  for (const auto& [key, part] : other.traffic)
    traffic[key].add(part);
}

}  // namespace tenure::check
