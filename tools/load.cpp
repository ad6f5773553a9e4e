#include <unistd.h>

#include "frontends/loader/loader.h"
#include "tools/commands.h"
#include "tools/installation.h"
#include "tools/launch_environment.h"

namespace tenure::tool {

Result<int> load(Options options, loader::Invocation invocation, char** argv) {
  TENURE_TRY(apply_to_this_process(std::move(options), argv));
  for (char** variable = environ; *variable != nullptr; ++variable)
    invocation.environment.emplace_back(*variable);
  return loader::run_program(library_folder(), invocation);
}

}  // namespace tenure::tool
