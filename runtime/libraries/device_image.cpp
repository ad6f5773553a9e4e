#include "runtime/libraries/device_image.h"

#include "common/os/loaded_object.h"

namespace tenure::runtime {

DeviceImage::DeviceImage(DataEnvironment& environment, const Contents& contents, Bytes image,
                         const std::string& file)
    : environment_(environment), contents_(contents), image_(image), file_(file) {
  for (const Contents::Variable& entry : contents.variables) {
    const auto own = std::make_shared<DeclaredVariable>(environment, entry);
    variables_.emplace_back(environment.declare(*own).shared_from_this())->add_copy(*this);
  }
}

DeviceImage::~DeviceImage() {
  for (const auto& variable : variables_)
    variable->remove_copy(*this);
  if (openmp::Program* program = program_)
    report_failure(environment_.visit(WhenClosed::kSucceed, [&](Device&) {
      Status finished = program->finish();
      events::emit(&events::Listener::image_unloaded, as_event());
      program->unload();
      return finished;
    }));
}

template <class Visit>
Status DeviceImage::for_each_variable(openmp::Program& program, Visit visit) const {
  for (const auto& variable : variables_)
    if (!variable->is_function())
      if (const Result<DeviceAddress> address = variable->find_in(program))
        TENURE_TRY(visit(*variable, *address));
  return {};
}

Result<openmp::Program*> DeviceImage::load(Device& device) {
  openmp::Program* earlier = program_;
  if (earlier != nullptr)
    return earlier;
  // A library's constructor that gets no lock loads its own copy, and the first to finish counts.
  const std::unique_lock guard = lock_unless_loading(loading_);
  if (earlier = program_; earlier != nullptr)
    return earlier;

  const bool is_unified = requirements.unified_shared_memory();
  const Plugin::Visit info(environment_.plugin());
  openmp::Program& program = *TENURE_TRY(environment_.interface().load(
      *info, device.ordinal(),
      {image_, contents_.entries, openmp::LlvmVersion{contents_.compiler_version}, is_unified}));
  // Under unified shared memory the image's variables are pointers, which must lead to the host's.
  const auto point_to_host = [&](const DeclaredVariable& variable, DeviceAddress address) {
    return device.upload_and_wait(address, variable.host().bytes());
  };
  const Status pointed = is_unified ? for_each_variable(program, point_to_host) : Status();
  if (!pointed || !program_.compare_exchange_strong(earlier, &program)) {
    program.unload();
    return pointed.map([&] { return earlier; });
  }

  if (!events::is_heard())
    return &program;
  events::emit(&events::Listener::image_loaded, as_event());
  TENURE_TRY(for_each_variable(program, [&](const DeclaredVariable& variable, DeviceAddress at) {
    const events::Item item{variable.label(), variable.host(), variable.host().begin, at.value()};
    events::emit(
        &events::Listener::mapping_changed,
        events::MappingChange{events::MappingChange::Kind::kDeclared, environment_.number(), item});
    return Status();
  }));
  return &program;
}

Result<const openmp::Region*> DeviceImage::region(const char* name) {
  const openmp::Region* region = nullptr;
  TENURE_TRY(environment_.visit(WhenClosed::kFail, [&](Device& device) -> Status {
    openmp::Program& program = *TENURE_TRY(load(device));
    if (!are_variables_in_use_)
      TENURE_TRY(for_each_variable(program, [&](DeclaredVariable& variable, DeviceAddress address) {
        return variable.use_copy(device, *this, address);
      }));
    are_variables_in_use_ = true;
    region = TENURE_TRY(program.region(name));
    return {};
  }));
  return region;
}

Status DeviceImage::take_turn(Device& device, std::span<uint64_t> arguments,
                              const std::function<Status()>& run) {
  const std::lock_guard guard(environment_.turn());
  for (const auto& variable : variables_) {
    TENURE_TRY(variable->reconcile(device));
    variable->redirect(arguments, *this);
  }
  TENURE_TRY(run());
  for (const auto& variable : variables_)
    TENURE_TRY(variable->reconcile(device));
  return {};
}

events::LoadedImage DeviceImage::as_event() const {
  return {environment_.number(), host_address(this), file_.c_str(),
          Range::of(image_.data(), image_.size())};
}

}  // namespace tenure::runtime
