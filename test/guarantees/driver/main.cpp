// plugin_driver PLUGIN SCENARIO [COUNT]: calls a plugin with no libomptarget in between.
// The status is 2 if the plugin refused something, and 3 if a result was wrong.

#include <atomic>
#include <cstdio>
#include <map>

#include "client.h"

namespace promise {
namespace {

std::atomic<int> status = 0;

std::map<std::string_view, Scenario::Body*>& scenarios() {
  static std::map<std::string_view, Scenario::Body*> by_name;
  return by_name;
}

}  // namespace

Scenario::Scenario(std::string_view name, Body* body) { scenarios()[name] = body; }

void report(const Refused& refused) {
  print_reason(refused);
  status = 2;
}

}  // namespace promise

int main(int argc, char** argv) {
  using namespace promise;
  if (argc < 3 || !scenarios().contains(argv[2])) {
    std::fputs("usage: plugin_driver host|cuda|amdgpu SCENARIO [COUNT]\nscenarios:\n", stderr);
    for (const auto& [name, body] : scenarios())
      std::fprintf(stderr, "  %s\n", std::string(name).c_str());
    return 1;
  }
  try {
    open_plugin(argv[1]);
    scenarios()[argv[2]](argc > 3 ? std::stoll(argv[3]) : 0);
  } catch (const Refused& refused) {
    report(refused);
  }
  return status;
}
