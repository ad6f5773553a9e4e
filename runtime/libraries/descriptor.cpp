#include "runtime/libraries/descriptor.h"

#include <elf.h>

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
  constexpr uint32_t kForPluginAlone =
      uint32_t{TGT_ENTRY_CONSTRUCTOR | TGT_ENTRY_DESTRUCTOR} | kEntryVirtualTable;
  if (entry.address != nullptr)
    contents.entries.push_back(
        {entry.address, entry.name, entry.size, static_cast<int32_t>(entry.flags)});

  if ((entry.flags & kEntryRequires) != 0)
    contents.requirements.push_back(static_cast<int64_t>(entry.data));
  else if (entry.address == nullptr || (entry.flags & kForPluginAlone) != 0)
    return;
  else if ((entry.flags & TGT_ENTRY_INDIRECT) != 0)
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
std::vector<Target> targets_of(const OffloadBinary::Member& member) {
  if (as_text(member.image).starts_with(ELFMAG)) {
    const Result<Target> target = target_of_elf(member.image);
    return target ? std::vector{*target} : std::vector<Target>();
  }
  if (const std::optional<Target> target = target_of_triple(member.triple))
    return {*target};
  return member.triple.empty() ? std::vector{Target::kNvidia, Target::kAmd} : std::vector<Target>();
}

}  // namespace

Result<Contents> Contents::read(const tgt_descriptor& descriptor, std::optional<int> llvm_version) {
  if (has_wide_entries(descriptor))
    llvm_version = std::max(llvm_version.value_or(0), kFirstWithWideEntries);
  if (!llvm_version)
    return fail("it is not linked with libomptarget, so its compiler's version is unknown");

  Contents contents{.compiler_version = *llvm_version};
  read_entries(descriptor, contents);
  for (const tgt_image& image : std::span(descriptor.images, descriptor.image_count)) {
    const Bytes bytes(static_cast<const std::byte*>(image.begin),
                      static_cast<const std::byte*>(image.end));
    const OffloadBinary binary = is_offload_binary(bytes) ? TENURE_TRY(read_offload_binary(bytes))
                                                          : OffloadBinary{{{bytes}}};
    for (const OffloadBinary::Member& member : binary.members)
      contents.images.push_back({member.image, targets_of(member)});
  }
  return contents;
}

}  // namespace tenure::runtime
