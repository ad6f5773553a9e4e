#include "runtime/libraries/descriptor.h"

#include <elf.h>

#include <cstring>
#include <span>

#include "common/image/offload_binary.h"
#include "common/image/offload_entry.h"

namespace tenure::runtime {
namespace {

constexpr int kFirstWithWideEntries = 20;

bool has_wide_entries(const tgt_descriptor& descriptor) {
  const auto* first = reinterpret_cast<const WideEntry*>(descriptor.entries_begin);
  return descriptor.entries_begin != descriptor.entries_end && first->zero == 0 &&
         first->version == 1 && first->language == WideEntry::kOpenMP;
}

void add_entry(Contents& contents, const WideEntry& entry) {
  if ((entry.flags & kEntryRequires) != 0)
    contents.requirements.push_back(static_cast<int64_t>(entry.data));
  else if (entry.address == nullptr ||
           (entry.flags & (TGT_ENTRY_CONSTRUCTOR | TGT_ENTRY_DESTRUCTOR | kEntryVirtualTable)) != 0)
    return;
  else if ((entry.flags & kEntryIndirect) != 0)
    contents.variables.push_back({Range::of(entry.address, 1), entry.name, true});
  else if (entry.size > 0)
    contents.variables.push_back({Range::of(entry.address, entry.size), entry.name, false});
  else
    contents.kernels.push_back({host_address(entry.address), entry.name});
}

void read_entries(const tgt_descriptor& descriptor, Contents& contents) {
  if (contents.compiler_version >= kFirstWithWideEntries) {
    for (const WideEntry& entry :
         std::span(reinterpret_cast<const WideEntry*>(descriptor.entries_begin),
                   reinterpret_cast<const WideEntry*>(descriptor.entries_end)))
      if (entry.language == WideEntry::kOpenMP)
        add_entry(contents, entry);
    contents.narrowed_entries = std::make_unique<std::vector<tgt_entry>>();
    for (const Contents::Variable& variable : contents.variables)
      if (variable.is_function)
        contents.narrowed_entries->push_back(
            {as_pointer(variable.host.begin), variable.name, sizeof(void*), kEntryIndirect});
    return;
  }
  for (const tgt_entry& entry : std::span(descriptor.entries_begin, descriptor.entries_end))
    add_entry(contents, {.flags = static_cast<uint32_t>(entry.flags),
                         .address = entry.address,
                         .name = entry.name,
                         .size = entry.size,
                         .data = static_cast<uint64_t>(entry.reserved)});
}

/// Bitcode does not show its target, and from clang 18 on there is no wrapper to tell it.
std::vector<Target> targets_of(Bytes image, std::string_view triple) {
  Elf64_Ehdr header{};
  if (as_text(image).starts_with(ELFMAG) && image.size() >= sizeof header)
    std::memcpy(&header, image.data(), sizeof header);
  if (header.e_machine == EM_X86_64)
    return {Target::kHost};
  if (header.e_machine == EM_CUDA || triple.starts_with("nvptx"))
    return {Target::kNvidia};
  if (header.e_machine == EM_AMDGPU || triple.starts_with("amdgcn"))
    return {Target::kAmd};
  if (header.e_machine == EM_NONE && triple.empty())
    return {Target::kNvidia, Target::kAmd};
  return {};
}

Result<Contents::Image> read_image(const tgt_image& image, const Contents& contents) {
  OffloadBinary binary{.image = {static_cast<const std::byte*>(image.begin),
                                 static_cast<const std::byte*>(image.end)}};
  if (is_offload_binary(binary.image))
    binary = TENURE_TRY(read_offload_binary(binary.image));

  return Contents::Image{binary.image,
                         contents.narrowed_entries
                             ? *contents.narrowed_entries
                             : std::span(image.entries_begin, image.entries_end),
                         targets_of(binary.image, binary.triple)};
}

}  // namespace

Result<Contents> Contents::read(const tgt_descriptor& descriptor, std::optional<int> llvm_version) {
  if (has_wide_entries(descriptor))
    llvm_version = std::max(llvm_version.value_or(0), kFirstWithWideEntries);
  if (!llvm_version)
    return fail("it is not linked with libomptarget, so its compiler's version is unknown");

  Contents contents{.compiler_version = *llvm_version};
  read_entries(descriptor, contents);
  for (const tgt_image& image : std::span(descriptor.images, descriptor.image_count))
    contents.images.push_back(TENURE_TRY(read_image(image, contents)));
  return contents;
}

}  // namespace tenure::runtime
