#include "common/base/dialect.h"

#include <span>

#include "common/base/substrings.h"

namespace tenure {
namespace {

struct Phrase {
  std::string_view written;
  std::string_view meant;
};

// Each table is applied in order.

constexpr Phrase kOpenacc[] = {
    {"#pragma omp", "#pragma acc"},
    {"target update to(", "update device("},
    {"target update from", "update self"},
    {"target update", "update"},
    {"target enter data", "enter data"},
    {"target exit data", "exit data"},
    {"target data", "data"},
    {"`target`", "the compute construct"},
    {"`declare target`", "`declare`"},
    {"target regions", "compute constructs"},
    {"map(tofrom: ", "copy("},
    {"map(to: ", "copyin("},
    {"map(from: ", "copyout("},
    {"map(alloc: ", "create("},
    {"map(release: ", "delete("},
    {"map(delete: ", "delete("},
    {"for a pointer in a struct, map(s, s.p[0:n])", "for a pointer in a struct, copy(s, s.p[0:n])"},
    {"as in map(", "as in copy("},
    {"a `nowait`", "an `async`"},
    {"nowait", "async"},
    {"taskwait", "wait"},
    {"the `teams` construct", "the loop"},
    {"the `parallel` construct", "the loop"},
    {"put `#pragma acc barrier` between the two, or remove a async that takes one away",
     "put the two steps in separate loops"},
};

constexpr Phrase kFortran[] = {
    {"#pragma omp", "!$omp"},
    {"#pragma acc", "!$acc"},
    {"for a pointer in a struct", "for a component"},
    {"s, s.p[0:n]", "s%p"},
    {"[0:n]", ""},
    {" or by declaring it inside the loop", " or in a `block` inside the loop"},
    {"in C it is [first:length:stride], and its length counts elements",
     "its bounds must lie within the array's"},
};

/// OpenACC has queues where OpenMP has dependences.
std::string without_dependences(std::string text) {
  const size_t start = text.find("with depend(");
  const size_t end = text.find(") on both", start);
  return end == std::string::npos
             ? text
             : text.replace(start, end + 1 - start, "with the same async queue");
}

std::string reword(std::span<const Phrase> phrases, std::string text) {
  for (const Phrase& phrase : phrases)
    text = replace_all(text, phrase.written, phrase.meant);
  return text;
}

}  // namespace

std::string Dialect::translate(std::string text) const {
  if (is_openacc)
    text = reword(kOpenacc, without_dependences(std::move(text)));
  return is_fortran ? reword(kFortran, std::move(text)) : text;
}

}  // namespace tenure
