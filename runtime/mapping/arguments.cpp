#include <cstring>

#include "runtime/mapping/steps.h"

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

Status initialise_private(Execution& run, uint32_t clause, std::byte* copy) {
  const Clauses& clauses = run.request.clauses;
  const Range storage = private_storage(clauses, clause);
  std::memcpy(copy, as_pointer(storage.begin), storage.size());
  if (!clauses.type(clause).any(MapType::kAttach))
    return {};
  if (const auto target = TENURE_TRY(counterpart_of_object(run, Item(clauses, clause))))
    std::memcpy(copy, &*target, sizeof *target);
  return {};
}

Status place_private_arguments(Execution& run) {
  const Clauses& clauses = run.request.clauses;
  const auto allocate = [&](Range host, Placement placement) -> Result<DeviceAddress> {
    return run.workspace->private_memory.emplace_back(
        TENURE_TRY(in_context(run.work.allocate(host, placement, {}),
                              "cannot allocate {} bytes for private variables", host.size())));
  };
  const auto is_packed = [&](uint32_t clause) {
    const MapType type = clauses.type(clause);
    return type.any(MapType::kAttach) ||
           (type.any(MapType::kTo) && clauses.sizes[clause] > 0 &&
            static_cast<size_t>(clauses.sizes[clause]) <= kLargestPacked);
  };

  size_t packed_bytes = 0;
  size_t alignment = 1;
  TENURE_TRY(for_each_private(clauses, [&](uint32_t clause, uint32_t) {
    const Range storage = private_storage(clauses, clause);
    if (is_packed(clause)) {
      packed_bytes = packed_offset(packed_bytes, storage) + storage.size();
      alignment = std::max(alignment, alignment_of(storage.begin, kLargestAlignment));
    }
    return Status();
  }));
  std::byte* staged = packed_bytes > 0 ? run.workspace->stage(packed_bytes) : nullptr;
  const DeviceAddress pack =
      packed_bytes > 0
          ? TENURE_TRY(allocate(Range::of(staged, packed_bytes),
                                run.work.device().placement_like(alignment, alignment)))
          : DeviceAddress();

  size_t used = 0;
  TENURE_TRY(for_each_private(clauses, [&](uint32_t clause, uint32_t argument) -> Status {
    const Range storage = private_storage(clauses, clause);
    DeviceAddress copy{};
    if (is_packed(clause)) {
      used = packed_offset(used, storage);
      TENURE_TRY(initialise_private(run, clause, staged + used));
      copy = pack + std::exchange(used, used + storage.size());
    } else {
      copy = TENURE_TRY(
          allocate(storage, run.work.device().placement_like(storage.begin, storage.begin)));
      if (clauses.type(clause).any(MapType::kTo) && !storage.empty())
        TENURE_TRY(run.work.upload(copy, storage, {clauses.name(clause), false}));
    }
    run.workspace->arguments[argument] =
        (copy + (host_address(clauses.bases[clause]) - storage.begin)).value();
    return {};
  }));
  return packed_bytes > 0 ? run.work.upload(pack, Range::of(staged, packed_bytes)) : Status();
}

/// Points the references within the device's copies of lambdas to what is mapped.
Status translate_captures(Execution& run) {
  const Clauses& clauses = run.request.clauses;
  for (uint32_t clause = 0; clause < clauses.count; ++clause) {
    const MapType type = clauses.type(clause);
    if (!type.all(kCapture) || type.any(MapType::kKernelArgument) || type.parent() < 0)
      continue;
    const std::optional<DeviceAddress> target = TENURE_TRY(
        run.environment.translate(Range::of(clauses.begins[clause], clauses.sizes[clause])));
    if (!target)
      continue;

    size_t lambda_argument = 0;
    for (int earlier = 0; earlier < type.parent(); ++earlier)
      lambda_argument += static_cast<size_t>(clauses.type(earlier).any(MapType::kKernelArgument));
    const DeviceAddress lambda(run.workspace->arguments[lambda_argument]);
    // Under unified shared memory the kernel uses the host's own lambda.
    if (lambda == DeviceAddress(clauses.bases[type.parent()]))
      continue;
    const Range reference = Range::of(clauses.bases[clause], sizeof(void*));
    TENURE_TRY(
        write_pointer(run, lambda + (reference.begin - host_address(clauses.bases[type.parent()])),
                      *target, reference));
  }
  return {};
}

}  // namespace

Result<std::span<uint64_t>> gather_arguments(Execution& run) {
  // A copy, since the stores below could alias the original.
  const Clauses clauses = run.request.clauses;
  std::vector<uint64_t>& arguments = run.workspace->arguments;
  if (arguments.size() < clauses.count)
    arguments.resize(clauses.count);
  uint64_t* argument = arguments.data();
  const Item* item = run.items.data();
  bool has_privates = false;
  bool has_captures = false;

  for (uint32_t clause = 0; clause < clauses.count; ++clause) {
    const MapType type = clauses.type(clause);
    if (!type.any(MapType::kKernelArgument)) {
      has_captures |= type.all(kCapture);
    } else if (type.any(MapType::kLiteral | MapType::kPrivate)) {
      has_privates |= !type.any(MapType::kLiteral);
      *argument++ = host_address(clauses.bases[clause]);
    } else if (clauses.mapper(clause) != nullptr) [[unlikely]] {
      // The mapper may have mapped any part of the item.
      const Item whole(clauses, clause);
      const std::optional<DeviceAddress> begin = TENURE_TRY(run.environment.translate(whole.range));
      *argument++ =
          begin ? (*begin + (whole.object() - whole.range.begin)).value() : whole.object();
    } else {
      while (item->clause != clause)
        ++item;
      // A pointer to nothing that is mapped keeps its value.
      DeviceAddress address(item->object());
      if (item->mapping != nullptr)
        address = item->mapping->translate(item->object());
      else if (run.has_created)
        address = TENURE_TRY(counterpart_of_object(run, *item)).value_or(address);
      *argument++ = address.value();
    }
  }
  if (has_privates)
    TENURE_TRY(place_private_arguments(run));
  if (has_captures)
    TENURE_TRY(translate_captures(run));
  return std::span(arguments.data(), argument);
}

}  // namespace tenure::runtime
