#include "sim/cuda/library.h"

#include <dlfcn.h>

#include <algorithm>

#include "check/report/findings.h"
#include "common/base/immortal.h"
#include "common/base/text.h"
#include "common/os/environment.h"
#include "sim/driver_support/checks.h"
#include "sim/driver_support/devices.h"

namespace tenure::sim::cuda {
namespace {

/// One for each device, or fewer: the last stands for the rest.
std::vector<int> listed_architectures() {
  constexpr const char* kName = "TENURE_SIM_NVIDIA_ARCH";
  constexpr int kDefault = 80;
  const std::string list = to_lower(env::text(kName).value_or(""));
  std::vector<int> architectures;
  for (std::string_view word : split(list, ", ")) {
    word.remove_prefix(word.starts_with("sm_") ? 3 : 0);
    const int64_t number = parse_integer(word).value_or(0);
    if (number < 30 || number > 255 || architectures.size() == kMaxDevices) {
      env::reject(kName, "a list of architectures such as sm_80,sm_90");
      return {kDefault};
    }
    architectures.push_back(static_cast<int>(number));
  }
  return architectures.empty() ? std::vector{kDefault} : architectures;
}

bool is_loading_lazy(int version) {
  const auto choice = env::choice("CUDA_MODULE_LOADING", {"eager", "lazy"});
  return version >= 11070 && (choice ? *choice == 1 : version >= 12020);
}

bool is_loaded(const char* library) {
  void* const handle = dlopen(library, RTLD_LAZY | RTLD_NOLOAD);
  return handle != nullptr && dlclose(handle) == 0;
}

constexpr int kEnoughToCheck = 4;

/// GCC's runtime starts teams for every multiprocessor, however short the loop. Only the costs of
/// kernels need so many.
bool needs_few_teams() {
  return findings::are_wanted() && !env::flag("TENURE_KERNELS").value_or(false) &&
         is_loaded("libgomp-plugin-nvptx.so.1");
}

}  // namespace

Library::Library()
    : version(claimed_version("TENURE_SIM_CUDA_VERSION", 11000, 13000)),
      loads_lazily(is_loading_lazy(version)) {
  install_checks(driver);
  const std::vector<int> architectures = listed_architectures();
  const size_t count =
      env::text("TENURE_SIM_DEVICES") ? driver.settings().devices : architectures.size();
  for (const size_t device : visible_devices("CUDA_VISIBLE_DEVICES", count)) {
    Model model = Model::of(architectures[std::min(device, architectures.size() - 1)]);
    model.multiprocessors =
        compute_units_or(needs_few_teams() ? kEnoughToCheck : model.multiprocessors);
    contexts.emplace_back(driver, contexts.size(), model);
  }
}

Library& Library::instance() {
  static Immortal<Library> library;
  return *library;
}

Context& Library::create_context(int device) {
  const std::lock_guard lock(created_mutex_);
  const auto unused = std::ranges::find_if(created_contexts_, [&](const Context& context) {
    return context.device == device && context.references == 0;
  });
  Context& context = unused != created_contexts_.end()
                         ? *unused
                         : created_contexts_.emplace_back(driver, device, contexts[device].model);
  context.references = 1;
  return context;
}

std::vector<Context*> Library::all_contexts() {
  std::vector<Context*> all;
  const std::lock_guard lock(created_mutex_);
  for (std::deque<Context>* group : {&contexts, &created_contexts_})
    for (Context& context : *group)
      all.push_back(&context);
  return all;
}

void Library::report_lack(std::string what, std::string advice, std::string_view place) {
  const std::lock_guard lock(lacks_mutex_);
  if (lacks_.insert(what).second)
    driver.report_mistake({FindingKind::kUnsupported, std::move(what), "", std::move(advice)},
                          place);
}

void Library::destroy(Context& context) {
  context.await(context.outstanding());
  const auto is_its = [&](const auto& object) { return &object.context == &context; };
  streams.abandon_if(is_its);
  events.abandon_if(is_its);
  functions.abandon_if(is_its);
  modules.abandon_if(is_its);
  links.abandon_if(is_its);
  belongings.abandon(context);
  context.reset();

  // Memory is kept by device, so it goes with the device's last context.
  if (std::ranges::any_of(all_contexts(), [&](const Context* other) {
        return other->device == context.device && other->references != 0;
      }))
    return;
  driver.memory().abandon(context.device);
  for (const Context& other : contexts) {
    driver.memory().set_peer_access(context.device, other.device, false);
    driver.memory().set_peer_access(other.device, context.device, false);
  }
}

}  // namespace tenure::sim::cuda
