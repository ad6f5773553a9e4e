#include "common/openmp/program.h"

#include "common/device/function_arrays.h"
#include "common/openmp/device_numbering.h"
#include "common/os/messages.h"

namespace tenure::openmp {
namespace {

Status check_target(const Image& image) {
  if (const Target target = backend::kDescription.target; image.target() != target)
    return fail("the image is for the wrong machine, {} and not {}", name_of(image.target()),
                name_of(target));
  return {};
}

Status check_unified_shared_memory(const Device& device) {
  const std::optional<std::string>& reason = device.properties().why_no_host_access;
  if (!reason)
    return {};
  if (!device.properties().migrates_managed_memory)
    return fail("the program requires unified_shared_memory, which {} cannot give: {}",
                device.label(), *reason);
  // Such programs are common, and right if they keep what they share in managed memory.
  print_warning(
      fmt::format("the program requires unified_shared_memory, but on {} kernels can share only "
                  "managed and pinned memory: {}",
                  device.label(), *reason));
  return {};
}

/// A module's errors do not say which device it is on.
template <class T>
Result<T> found_on(const Device& device, Result<T> found) {
  return in_context(std::move(found), "searching an image on {}", device.label());
}

}  // namespace

Status Program::check_image(const backend::Driver& driver, int ordinal, Bytes image) {
  const Image parsed = TENURE_TRY(Image::parse(image, ElfFile::Symbols::kSkip));
  TENURE_TRY(check_target(parsed));
  return driver.check_compatible(parsed, ordinal);
}

Result<Program*> Program::load(DeviceInfo& info, int ordinal, const Source& source) {
  Device& device = *TENURE_TRY(info.device(ordinal));
  if (source.requires_unified_shared_memory)
    TENURE_TRY(check_unified_shared_memory(device));
  const Result<Image> image = info.loadable_image(source.image, device);
  TENURE_TRY(in_context(image.and_then(check_target), "loading an image on {}", device.label()));

  Module& module = *TENURE_TRY(device.load(*image));
  auto* program = new Program(device, module, source.compiler);
  module.attach(std::unique_ptr<Program>(program));
  if (const Status started = program->start(info.device_count(), *image, source.entries);
      !started) {
    program->unload();
    return fail(started.error(), "starting an image on {}", device.label());
  }
  return program;
}

Program::~Program() { report_failure(finish()); }

Status Program::start(int device_count, const Image& image, std::span<const tgt_entry> entries) {
  if (image.target() != Target::kHost) {
    runtime_ = TENURE_TRY(DeviceRuntime::prepare(device_, device_count, module_, image, entries));
    rpc_server_ = TENURE_TRY(
        rpc::Server::start_if_needed(device_, module_, image, rpc::Server::OnEnding::kEndProcess));
  } else if (auto calls = TENURE_TRY(read_indirect_calls(device_, module_, entries));
             !calls.empty()) {
    host_calls_.emplace(std::move(calls));
  }
  // CUDA loads a kernel when it is first looked up, which may wait for all that are running.
  for (const tgt_entry& entry : entries)
    if (image.target() == Target::kNvidia && entry.size == 0)
      TENURE_TRY(module_.find_kernel(entry.name));
  if (compiler_ < LlvmVersion::k18)
    return run_entry_constructors(entries);
  // For the host, the loader has run them.
  return runtime_ ? run_array_constructors(image) : Status();
}

Status Program::run_entry_constructors(std::span<const tgt_entry> entries) {
  std::vector<const backend::Kernel*> destructors;
  for (const tgt_entry& entry : entries) {
    if (entry.size == 0 && (entry.flags & TGT_ENTRY_CONSTRUCTOR) != 0)
      TENURE_TRY(run_alone(*TENURE_TRY(module_.kernel(entry.name))));
    if (entry.size == 0 && (entry.flags & TGT_ENTRY_DESTRUCTOR) != 0)
      destructors.push_back(TENURE_TRY(module_.kernel(entry.name)));
  }
  destructors_ = std::move(destructors);
  return {};
}

Status Program::run_array_constructors(const Image& image) {
  const bool is_amd = image.target() == Target::kAmd;
  const Buffer constructor_array =
      TENURE_TRY(gather_function_array(device_, module_, image, "init"));
  destructor_array_ = TENURE_TRY(gather_function_array(device_, module_, image, "fini"));
  const backend::Kernel* init =
      TENURE_TRY(module_.find_kernel(is_amd ? "amdgcn.device.init" : "nvptx$device$init"));
  const backend::Kernel* fini =
      TENURE_TRY(module_.find_kernel(is_amd ? "amdgcn.device.fini" : "nvptx$device$fini"));
  if (init != nullptr)
    TENURE_TRY(run_alone(*init));
  if (fini != nullptr)
    destructors_.push_back(fini);
  return {};
}

Status Program::run_alone(const backend::Kernel& kernel) {
  return device_.run_and_wait(
      [&](Stream& stream) { return stream.launch({.kernel = kernel, .is_housekeeping = true}); });
}

Status Program::finish() {
  std::unique_lock guard(mutex_);
  const std::vector<const backend::Kernel*> destructors = std::exchange(destructors_, {});
  guard.unlock();
  // Queued kernels may still be using the objects.
  if (!destructors.empty())
    device_.pending_work().wait_for_users(module_.loaded());
  for (size_t left = destructors.size(); left != 0; --left)
    TENURE_TRY(run_alone(*destructors[left - 1]));
  return {};
}

Result<const Region*> Program::region(const std::string& name) {
  const backend::Kernel& kernel = *TENURE_TRY(found_on(device_, module_.kernel(name)));
  const Region::Convention convention =
      runtime_ ? TENURE_TRY(found_on(device_, runtime_->convention_of(kernel, compiler_)))
               : Region::Convention{.takes_launch_environment = compiler_ >= LlvmVersion::k18};
  const std::lock_guard guard(mutex_);
  return &regions_.try_emplace(&kernel, kernel, convention, device_number_of(device_.ordinal()))
              .first->second;
}

Result<DeviceAddress> Program::variable(const std::string& name, uint64_t size) {
  const DeviceRange found = TENURE_TRY(found_on(device_, module_.global(name)));
  if (found.size < size)
    return fail("the variable {} has {} bytes on {}, but {} on the host", name, found.size,
                device_.label(), size);
  return found.start;
}

}  // namespace tenure::openmp
