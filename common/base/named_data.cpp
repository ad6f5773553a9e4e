#include "common/base/named_data.h"

#include <fmt/core.h>

#include "common/base/text.h"

namespace tenure {
namespace {

int64_t divide_down(int64_t a, int64_t b) { return a / b - (a % b < 0 ? 1 : 0); }

/// Each counts from zero. What is beyond the array shows in the last.
std::vector<int64_t> steps_to(const NamedData& data, HostAddress address) {
  std::vector<int64_t> steps(data.dimensions.size());
  auto offset = static_cast<int64_t>(address - data.first_element);
  for (size_t d = steps.size(); d-- != 0;) {
    steps[d] = divide_down(offset, data.dimensions[d].byte_stride);
    offset -= steps[d] * data.dimensions[d].byte_stride;
  }
  return steps;
}

}  // namespace

std::string NamedData::element_at(HostAddress address) const {
  std::vector<std::string> subscripts;
  for (const int64_t step : steps_to(*this, address))
    subscripts.push_back(std::to_string(dimensions[subscripts.size()].lower_bound + step));
  if (subscripts.empty())
    return name;
  return is_fortran ? fmt::format("{}({})", name, join(subscripts, ","))
                    : fmt::format("{}[{}]", name, subscripts.front());
}

std::string NamedData::section(Range range) const {
  const std::vector<int64_t> first = steps_to(*this, range.begin);
  const std::vector<int64_t> last = steps_to(*this, range.end - 1);
  std::vector<std::string> bounds;
  bool is_whole = !is_pointer;
  for (size_t d = 0; d < dimensions.size(); ++d) {
    const int64_t lower = dimensions[d].lower_bound;
    const bool is_all = first[d] == 0 && last[d] + 1 == dimensions[d].extent;
    is_whole &= is_all;
    bounds.push_back(!is_fortran ? fmt::format("{}:{}", first[d], last[d] - first[d] + 1)
                     : is_all    ? ":"
                                 : fmt::format("{}:{}", lower + first[d], lower + last[d]));
  }
  if (is_whole)
    return name;
  return is_fortran ? fmt::format("{}({})", name, join(bounds, ","))
                    : fmt::format("{}[{}]", name, bounds.front());
}

}  // namespace tenure
