// A target region: its kernel's arguments, private copies among them, and the launch.

#include <cstring>

#include "runtime/mapping/construct.h"

namespace tenure::runtime {
namespace {

/// Private arguments up to this size share one allocation and one copy.
constexpr size_t kLargestPacked = 1024;
constexpr size_t kLargestAlignment = Placement::kLargestModulus;

/// What a lambda captures by reference: the base is the reference within the lambda.
constexpr uint64_t kCapture = MapType::kPointerAndObject | MapType::kLiteral | MapType::kImplicit;

/// With kAttach, a private pointer or Fortran descriptor that has to point to device memory.
Range private_storage(const Clauses& clauses, uint32_t clause) {
  const bool is_pointer = clauses.type(clause).any(MapType::kAttach);
  return Range::of(is_pointer ? clauses.bases[clause] : clauses.begins[clause],
                   clauses.sizes[clause]);
}

size_t packed_offset(size_t used, Range storage) {
  const size_t alignment = alignment_of(storage.begin, kLargestAlignment);
  return (used + alignment - 1) & -alignment;
}

/// Calls `visit(clause, argument)` for each private kernel argument.
template <class Visit>
Status for_each_private(const Clauses& clauses, Visit visit) {
  for (uint32_t clause = 0, argument = 0; clause < clauses.count; ++clause) {
    const MapType type = clauses.type(clause);
    if (type.all(MapType::kKernelArgument | MapType::kPrivate) && !type.any(MapType::kLiteral))
      TENURE_TRY(visit(clause, argument));
    argument += static_cast<uint32_t>(type.any(MapType::kKernelArgument));
  }
  return {};
}

}  // namespace

Status Construct::begin_region() {
  const HostAddress key = host_address(request_.region);
  const int device = environment_.number();
  const Registry::Kernel* kernel = workspace_->kernels.find(key, device, Registry::generation());
  if (kernel == nullptr) [[unlikely]]
    kernel = workspace_->kernels.add(key, device, TENURE_TRY(registry().kernel(key, device)));
  TENURE_TRY(kernel->image->gather_shared_variables());

  uint32_t count = 0;
  if (clauses_.count > 0) {
    const Active active(*this);
    TENURE_TRY(map_items());
    count = TENURE_TRY(gather_arguments());
  }
  TENURE_TRY(work_.launch(*kernel->region, request_.launch, {workspace_->arguments.data(), count}));
  // A listener is to hear only of the copies that count. And on some devices a download waits for
  // the kernel, which a `nowait` construct must not.
  if (work_.is_idle() || observation_ || request_.is_nowait)
    return {};
  return fetch_ahead();
}

/// Returns how many there are.
[[gnu::noinline, gnu::flatten]] Result<uint32_t> Construct::gather_arguments() {
  if (workspace_->arguments.size() < clauses_.count) [[unlikely]]
    workspace_->arguments.resize(clauses_.count);
  uint64_t* argument = workspace_->arguments.data();
  const Item* item = items_.data();
  bool has_privates = false;
  bool has_captures = false;

  // A copy, since the stores below could alias the member.
  const Clauses clauses = clauses_;
  for (uint32_t clause = 0; clause < clauses.count; ++clause) {
    const MapType type = clauses.type(clause);
    if (!type.any(MapType::kKernelArgument)) {
      has_captures |= type.all(kCapture);
    } else if (type.any(MapType::kLiteral | MapType::kPrivate)) {
      has_privates |= !type.any(MapType::kLiteral);
      *argument++ = host_address(clauses.bases[clause]);
    } else if (clauses.mapper(clause) != nullptr) [[unlikely]] {
      // The mapper may have mapped any part of the item.
      const Item whole(clauses_, clause);
      const std::optional<DeviceAddress> begin = TENURE_TRY(environment_.translate(whole.range));
      *argument++ =
          begin ? (*begin + (whole.object() - whole.range.begin)).value() : whole.object();
    } else {
      while (item->clause != clause)
        ++item;
      // A pointer to nothing that is mapped keeps its value.
      DeviceAddress address(item->object());
      if (item->mapping != nullptr)
        address = item->mapping->translate(item->object());
      else if (has_created_)
        address = TENURE_TRY(counterpart_of_object(*item)).value_or(address);
      *argument++ = address.value();
    }
  }
  if (has_privates)
    TENURE_TRY(place_private_arguments());
  if (has_captures)
    TENURE_TRY(translate_captures());
  return argument - workspace_->arguments.data();
}

[[gnu::noinline]] Status Construct::place_private_arguments() {
  const auto allocate = [&](Range host, Placement placement) -> Result<DeviceAddress> {
    const Result<DeviceAddress> memory = work_.allocate(host, placement, {});
    if (!memory)
      return fail(memory.error(), "cannot allocate {} bytes for private variables", host.size());
    return workspace_->private_memory.emplace_back(*memory);
  };
  const auto is_packed = [&](uint32_t clause) {
    const MapType type = clauses_.type(clause);
    return type.any(MapType::kAttach) ||
           (type.any(MapType::kTo) && clauses_.sizes[clause] > 0 &&
            static_cast<size_t>(clauses_.sizes[clause]) <= kLargestPacked);
  };

  size_t packed_bytes = 0;
  size_t alignment = 1;
  TENURE_TRY(for_each_private(clauses_, [&](uint32_t clause, uint32_t) {
    const Range storage = private_storage(clauses_, clause);
    if (is_packed(clause)) {
      packed_bytes = packed_offset(packed_bytes, storage) + storage.size();
      alignment = std::max(alignment, alignment_of(storage.begin, kLargestAlignment));
    }
    return Status();
  }));
  std::byte* staged = packed_bytes > 0 ? workspace_->stage(packed_bytes) : nullptr;
  const DeviceAddress pack =
      packed_bytes > 0 ? TENURE_TRY(allocate(Range::of(staged, packed_bytes),
                                             work_.device().placement_like(alignment, alignment)))
                       : DeviceAddress();

  size_t used = 0;
  TENURE_TRY(for_each_private(clauses_, [&](uint32_t clause, uint32_t argument) -> Status {
    const Range storage = private_storage(clauses_, clause);
    DeviceAddress copy{};
    if (is_packed(clause)) {
      used = packed_offset(used, storage);
      TENURE_TRY(initialise_private(clause, staged + used));
      copy = pack + std::exchange(used, used + storage.size());
    } else {
      copy = TENURE_TRY(
          allocate(storage, work_.device().placement_like(storage.begin, storage.begin)));
      if (clauses_.type(clause).any(MapType::kTo) && !storage.empty())
        TENURE_TRY(work_.upload(copy, storage, {clauses_.name(clause), false}));
    }
    workspace_->arguments[argument] =
        (copy + (host_address(clauses_.bases[clause]) - storage.begin)).value();
    return {};
  }));
  return packed_bytes > 0 ? work_.upload(pack, Range::of(staged, packed_bytes)) : Status();
}

Status Construct::initialise_private(uint32_t clause, std::byte* copy) {
  const Range storage = private_storage(clauses_, clause);
  std::memcpy(copy, as_pointer(storage.begin), storage.size());
  if (!clauses_.type(clause).any(MapType::kAttach))
    return {};
  if (const auto target = TENURE_TRY(counterpart_of_object(Item(clauses_, clause))))
    std::memcpy(copy, &*target, sizeof *target);
  return {};
}

/// Points the references within the device's copies of lambdas to what is mapped.
[[gnu::noinline]] Status Construct::translate_captures() {
  for (uint32_t clause = 0; clause < clauses_.count; ++clause) {
    const MapType type = clauses_.type(clause);
    if (!type.all(kCapture) || type.any(MapType::kKernelArgument) || type.parent() < 0)
      continue;
    const std::optional<DeviceAddress> target = TENURE_TRY(
        environment_.translate(Range::of(clauses_.begins[clause], clauses_.sizes[clause])));
    if (!target)
      continue;

    size_t lambda_argument = 0;
    for (int earlier = 0; earlier < type.parent(); ++earlier)
      lambda_argument += static_cast<size_t>(clauses_.type(earlier).any(MapType::kKernelArgument));
    const DeviceAddress lambda(workspace_->arguments[lambda_argument]);
    // Under unified shared memory the kernel uses the host's own lambda.
    if (lambda == DeviceAddress(clauses_.bases[type.parent()]))
      continue;
    const Range reference = Range::of(clauses_.bases[clause], sizeof(void*));
    TENURE_TRY(
        write_pointer(lambda + (reference.begin - host_address(clauses_.bases[type.parent()])),
                      *target, reference));
  }
  return {};
}

}  // namespace tenure::runtime
