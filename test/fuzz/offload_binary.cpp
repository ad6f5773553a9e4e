#include "common/image/offload_binary.h"

#include "fuzz.h"

using namespace tenure;

void fuzz(Bytes input) {
  const Result<OffloadBinary> binary = read_offload_binary(input);
  if (!is_accepted(binary))
    return;
  // A reader of a section steps forward by the size.
  if (binary->size == 0 || binary->size > input.size())
    std::abort();
  for (const OffloadBinary::Member& member : binary->members) {
    require_within(input, member.image);
    require_within(input, member.triple);
  }
}
