#include "runtime/libraries/device_image.h"

#include <algorithm>

#include "common/os/loaded_object.h"

namespace tenure::runtime {
namespace {

/// A program's errors do not say which device it is on.
template <class T>
Result<T> found_in(const openmp::Program& program, Result<T> found) {
  if (!found)
    return fail(found.error(), "searching an image on {}", program.device().label());
  return found;
}

Result<DeviceAddress> find_symbol(openmp::Program& program, const Contents::Variable& entry) {
  return found_in(
      program, program.variable(entry.name, entry.is_function ? sizeof(void*) : entry.host.size()));
}

}  // namespace

DeviceImage::Variable::Variable(DeviceImage& image, const Contents::Variable& entry)
    : image(image), entry(entry), name(fmt::format(";{};", entry.name)) {}

Result<DeviceAddress> DeviceImage::Variable::locate() {
  DeviceAddress address;
  TENURE_TRY(image.environment_.visit(WhenClosed::kFail, [&](Device& device) -> Status {
    address = TENURE_TRY(find_symbol(*TENURE_TRY(image.load(device)), entry));
    // A function's symbol holds its address.
    return entry.is_function ? device.download_and_wait(writable_bytes_of(address), address)
                             : Status();
  }));
  return address;
}

void DeviceImage::Variable::note_shared() {
  is_shared = true;
  // Under unified shared memory every copy just points to the host's.
  is_writable = !entry.is_function && !requirements.unified_shared_memory() &&
                !is_read_only(entry.host.begin);
  if (is_writable)
    image.shares_variables_ = true;
}

DeviceImage::DeviceImage(DataEnvironment& environment, const Contents& contents,
                         const Contents::Image& image, const std::string& file)
    : environment_(environment), contents_(contents), image_(image), file_(file) {
  for (const Contents::Variable& entry : contents.variables)
    variables_.emplace_back(*this, entry);
}

DeviceImage::~DeviceImage() {
  for (const Variable& variable : variables_)
    environment_.forget(variable.entry.host, &variable);
  if (openmp::Program* program = program_)
    report_failure(environment_.visit(WhenClosed::kSucceed, [&](Device&) {
      Status finished = program->finish();
      events::emit(&events::Listener::image_unloaded, as_event());
      program->unload();
      return finished;
    }));
}

void DeviceImage::declare_variables() {
  for (Variable& variable : variables_)
    environment_.declare(variable.entry.host, variable);
}

Status DeviceImage::move_shared_variables() {
  for (Variable& variable : variables_)
    if (variable.is_writable)
      TENURE_TRY(environment_.move_to(variable, variable.entry.host));
  return {};
}

Status DeviceImage::inherit_from(const DeviceImage& closing) {
  for (Variable& variable : variables_) {
    const auto* holder = static_cast<const Variable*>(
        variable.is_shared ? environment_.holder_of(variable.entry.host) : nullptr);
    if (holder == nullptr || &holder->image != &closing)
      continue;
    if (holder->may_have_changed()) {
      TENURE_TRY(environment_.move_to(variable, variable.entry.host));
    } else {
      // This loads no image.
      environment_.forget(variable.entry.host, holder);
      environment_.declare(variable.entry.host, variable);
    }
  }
  return {};
}

Result<const openmp::Region*> DeviceImage::region(const char* name) {
  const openmp::Region* region = nullptr;
  TENURE_TRY(environment_.visit(WhenClosed::kFail, [&](Device& device) -> Status {
    openmp::Program& program = *TENURE_TRY(load(device));
    region = TENURE_TRY(found_in(program, program.region(name)));
    return {};
  }));
  return region;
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
      {image_.bytes, image_.entries, openmp::LlvmVersion{contents_.compiler_version}, is_unified}));
  const Status shared = is_unified ? share_host_variables(program) : Status();
  if (!shared || !program_.compare_exchange_strong(earlier, &program)) {
    program.unload();
    TENURE_TRY(Status(shared));
    return earlier;
  }
  if (events::is_heard())
    announce(program);
  return &program;
}

/// Under unified shared memory the image's variables are pointers, which must point to the host's.
Status DeviceImage::share_host_variables(openmp::Program& program) const {
  return program.device().run_and_wait([&](Stream& stream) -> Status {
    for (const Variable& variable : variables_) {
      // The compiler may have dropped a variable that no kernel uses.
      const Result<DeviceAddress> symbol = find_symbol(program, variable.entry);
      if (symbol && !variable.entry.is_function)
        TENURE_TRY(stream.upload(*symbol, variable.entry.host.bytes()));
    }
    return {};
  });
}

void DeviceImage::announce(openmp::Program& program) {
  events::emit(&events::Listener::image_loaded, as_event());
  for (const Variable& variable : variables_) {
    const Range host = variable.entry.host;
    if (const Result<DeviceAddress> symbol = find_symbol(program, variable.entry);
        symbol && !variable.entry.is_function)
      events::emit(&events::Listener::mapping_changed,
                   events::MappingChange{events::MappingChange::Kind::kDeclared,
                                         environment_.number(),
                                         {variable.label(), host, host.begin, symbol->value()}});
  }
}

events::LoadedImage DeviceImage::as_event() const {
  return {environment_.number(), host_address(this), file_.c_str(),
          Range::of(image_.bytes.data(), image_.bytes.size())};
}

}  // namespace tenure::runtime
