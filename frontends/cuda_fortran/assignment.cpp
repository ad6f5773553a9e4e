#include "frontends/cuda_fortran/assignment.h"

#include <cstring>
#include <vector>

namespace tenure::cuda_fortran {
namespace {

/// A copy on the host of an array's storage, gaps included: one transfer, however it is strided.
class Staged {
 public:
  explicit Staged(const ArrayDescriptor& array) : array_(array), copy_(array.storage().size()) {}

  Status read(Session& session) {
    return session.copy(copy_.data(), array_.storage().data(), copy_.size());
  }
  Status write(Session& session) {
    return session.copy(array_.storage().data(), copy_.data(), copy_.size());
  }
  /// A scalar has the same element at every index.
  std::byte* element(size_t index) {
    return copy_.data() + (array_.base - array_.storage().data()) + array_.offset_of(index);
  }

 private:
  const ArrayDescriptor& array_;
  std::vector<std::byte> copy_;
};

}  // namespace

Status assign(Session& session, const ArrayDescriptor& to, const ArrayDescriptor& from) {
  const size_t count = to.element_count();
  if (to.base == nullptr || from.base == nullptr)
    return fail("the {} of an assignment is not allocated", to.base ? "source" : "target");
  if (to.element_bytes != from.element_bytes)
    return fail("elements of {} bytes cannot be assigned to elements of {}", from.element_bytes,
                to.element_bytes);
  if (from.rank != 0 && from.element_count() != count)
    return fail("{} elements cannot be assigned to {}", from.element_count(), count);
  if (count == 0)
    return {};

  const std::span<std::byte> written = to.storage();
  const std::span<std::byte> read = from.storage();
  const bool overlaps =
      written.data() < read.data() + read.size() && read.data() < written.data() + written.size();
  if (to.is_contiguous() && from.is_contiguous() && written.size() == read.size() && !overlaps)
    return session.copy(to.base, from.base, written.size());

  Staged source(from);
  Staged target(to);
  TENURE_TRY(source.read(session));
  if (!to.is_contiguous())
    TENURE_TRY(target.read(session));
  for (size_t index = 0; index < count; ++index)
    std::memcpy(target.element(index), source.element(index), to.element_bytes);
  return target.write(session);
}

}  // namespace tenure::cuda_fortran
