#include "frontends/loader/loader.h"

#include <algorithm>
#include <csignal>
#include <cstdio>

#include "common/device/function_arrays.h"
#include "common/os/messages.h"
#include "common/rpc/server.h"
#include "frontends/shared/plugins.h"

namespace tenure::loader {
namespace {

/// What a shell reports for a process that called abort. Dying of it would skip teardown.
constexpr int kAborted = 128 + SIGABRT;

/// A null-terminated array of pointers, with the strings behind it, in memory that both can reach.
Result<Buffer> share_strings(Device& device, const std::vector<std::string>& strings) {
  const size_t table_bytes = (strings.size() + 1) * sizeof(char*);
  size_t bytes = table_bytes;
  for (const std::string& text : strings)
    bytes += text.size() + 1;
  Buffer buffer = TENURE_TRY(device.allocate_buffer(bytes, MemoryKind::kPinned));

  auto** entry = reinterpret_cast<char**>(buffer.address().pointer());
  char* next = reinterpret_cast<char*>(entry) + table_bytes;
  for (const std::string& text : strings) {
    *entry++ = next;
    next = std::copy_n(text.c_str(), text.size() + 1, next);
  }
  *entry = nullptr;
  return buffer;
}

/// One run of a loaded program.
class Run {
 public:
  Run(Device& device, Module& module, const Invocation& invocation)
      : device_(device), module_(module), invocation_(invocation) {}

  Status prepare(const Image& image) {
    start_ = TENURE_TRY(module_.kernel("_start"));
    argv_ = TENURE_TRY(share_strings(device_, invocation_.arguments));
    envp_ = TENURE_TRY(share_strings(device_, invocation_.environment));
    status_ = TENURE_TRY(device_.allocate_buffer(sizeof(int32_t)));
    TENURE_TRY(device_.upload_and_wait(status_.address(), bytes_of(int32_t{0})));
    constructors_ = TENURE_TRY(gather_function_array(device_, module_, image, "init"));
    destructors_ = TENURE_TRY(gather_function_array(device_, module_, image, "fini"));
    if (const auto clock = TENURE_TRY(module_.find_global("__llvm_libc_clock_freq")))
      TENURE_TRY(
          device_.upload_and_wait(clock->start, bytes_of(device_.properties().clock_frequency)));
    server_ = TENURE_TRY(
        rpc::Server::start_if_needed(device_, module_, image, rpc::Server::OnEnding::kCallerAsks));
    return {};
  }

  /// A program that calls exit has run its own destructors, so _end is then left out.
  Result<int> execute() {
    const auto argc = static_cast<int32_t>(invocation_.arguments.size());
    const DeviceAddress pointers[] = {argv_.address(), envp_.address(), status_.address()};
    const Argument arguments[] = {Argument::of(argc), Argument::of(pointers[0]),
                                  Argument::of(pointers[1]), Argument::of(pointers[2])};

    if (const backend::Kernel* begin = TENURE_TRY(module_.find_kernel("_begin")))
      if (const auto ended = TENURE_TRY(launch(*begin, {}, std::span(arguments).first(3))))
        return *ended;
    if (const auto ended = TENURE_TRY(launch(*start_, invocation_.shape, arguments)))
      return *ended;

    int32_t status = 0;
    TENURE_TRY(device_.download_and_wait(writable_bytes_of(status), status_.address()));
    const backend::Kernel* end = TENURE_TRY(module_.find_kernel("_end"));
    if (end == nullptr)
      return status;
    // The older _end takes the status. A driver that does not tell ignores a surplus argument.
    const auto& declared = end->properties().parameter_sizes;
    const Argument last = Argument::of(status);
    const size_t count = declared && declared->empty() ? 0 : 1;
    return TENURE_TRY(launch(*end, {}, {&last, count})).value_or(status);
  }

 private:
  /// Gives the exit status if the kernel called exit or abort.
  Result<std::optional<int>> launch(const backend::Kernel& kernel, const LaunchShape& shape,
                                    std::span<const Argument> arguments) {
    if (const backend::KernelProperties& usage = kernel.properties();
        invocation_.prints_resource_usage)
      print_note(fmt::format("{}: {} bytes of shared memory, at most {} threads in a block",
                             usage.name, usage.static_shared_bytes, usage.max_threads_per_block));
    const Status ran = device_.run_and_wait(
        [&](Stream& stream) { return stream.launch({kernel, shape, arguments}); });
    std::fflush(stdout);

    const auto ending = server_ ? server_->take_ending() : std::nullopt;
    if (ending && ending->is_abort) {
      print_note(fmt::format("{} aborted", invocation_.arguments.front()));
      return kAborted;
    }
    if (!ran)
      return fail(ran.error(), "running {}", kernel.properties().name);
    return ending ? std::optional(ending->status) : std::nullopt;
  }

  Device& device_;
  Module& module_;
  const Invocation& invocation_;
  const backend::Kernel* start_ = nullptr;
  Buffer argv_;
  Buffer envp_;
  Buffer status_;
  Buffer constructors_;
  Buffer destructors_;
  std::unique_ptr<rpc::Server> server_;
};

Result<int> load_and_run(DeviceInfo& info, Bytes bytes, const Invocation& invocation) {
  Device& device = *TENURE_TRY(info.device(0));
  const Image image = TENURE_TRY(info.loadable_image(bytes, device));
  const auto unload = [&](Module* module) { device.unload(*module); };
  const std::unique_ptr<Module, decltype(unload)> module(TENURE_TRY(device.load(image)), unload);
  Run run(device, *module, invocation);
  TENURE_TRY(run.prepare(image));
  return run.execute();
}

}  // namespace

Result<int> run_program(const std::string& plugin_folder, const Invocation& invocation) {
  const std::string& path = invocation.arguments.front();
  const Pages file = TENURE_TRY(map_file(path.c_str()));
  int status = 0;
  const Status ran = [&]() -> Status {
    const Target target = TENURE_TRY(Image::identify(file.get()));
    Plugin& plugin = *TENURE_TRY(frontend::open_gpu_plugin(plugin_folder, target));
    return frontend::visit(plugin, WhenClosed::kFail, [&](DeviceInfo& info) -> Status {
      status = TENURE_TRY(load_and_run(info, file.get(), invocation));
      return {};
    });
  }();
  if (!ran)
    return fail(ran.error(), "{}", path);
  return status;
}

}  // namespace tenure::loader
