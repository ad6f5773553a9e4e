#include "common/rtl/libraries.h"

#include "common/openmp/device_numbering.h"

namespace tenure::rtl {
namespace {

Result<void*> resolve(Program& program, const tgt_entry& entry) {
  if (entry.size != 0) {
    const DeviceAddress address = TENURE_TRY(program.variable(entry.name, entry.size));
    // With unified memory the variable is a pointer to the host's copy, and only we can set it.
    if (requires_unified_shared_memory())
      TENURE_TRY(program.device().upload_and_wait(
          address, {static_cast<const std::byte*>(entry.address), entry.size}));
    return address.pointer();
  }
  if ((entry.flags & TGT_ENTRY_CONSTRUCTOR) != 0)
    return KernelHandle::constructor().value();
  if ((entry.flags & TGT_ENTRY_DESTRUCTOR) != 0)
    return KernelHandle::destructor_of(program).value();
  return KernelHandle::of(*TENURE_TRY(program.region(entry.name))).value();
}

}  // namespace

Result<const tgt_table*> Libraries::load(DeviceInfo& info, int ordinal, const tgt_image& record,
                                         const tgt_image& chosen) {
  Program& program = *TENURE_TRY(Program::load(info, ordinal, source_of(chosen)));
  std::vector<tgt_entry> entries(record.entries_begin, record.entries_end);
  for (tgt_entry& entry : entries) {
    const Result<void*> address = resolve(program, entry);
    if (!address) {
      program.unload();
      return Failure(address.error());
    }
    entry.address = *address;
  }

  const std::lock_guard guard(mutex_);
  Loaded& loaded = loaded_.emplace(record.begin, Loaded{&program, std::move(entries)})->second;
  loaded.table = {loaded.entries.data(), loaded.entries.data() + loaded.entries.size()};
  return &loaded.table;
}

void Libraries::unload(const tgt_descriptor& descriptor) {
  std::vector<Program*> programs;
  {
    const std::lock_guard guard(mutex_);
    for (const tgt_image& image : std::span(descriptor.images, descriptor.image_count)) {
      const auto last = loaded_.lower_bound(image.end);
      for (auto loaded = loaded_.lower_bound(image.begin); loaded != last;
           loaded = loaded_.erase(loaded))
        programs.push_back(loaded->second.program);
    }
  }
  for (Program* program : programs) {
    // libomptarget would keep these, and after a reload copy to the module that is about to go.
    for (const tgt_entry& entry : std::span(descriptor.entries_begin, descriptor.entries_end))
      if (entry.size != 0)
        forget_mapping(entry.address, openmp::device_number_of(program->device().ordinal()));
    program->unload();
  }
}

}  // namespace tenure::rtl
