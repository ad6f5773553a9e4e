#include "sim/ptx/launch.h"

#include <chrono>

#include "common/os/messages.h"
#include "sim/lanes/grid.h"
#include "sim/ptx/block.h"

namespace tenure::sim::ptx {

uint64_t nanoseconds_now() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

namespace {

std::vector<SourceFrame> find_source(const LineFinder& find_line, CodeAddress code) {
  return find_line(code >> 32, static_cast<uint32_t>(code));
}

/// GCC's code for OpenMP keeps a flag for each warp, which says whether its lanes may differ.
bool has_uniform_warps(const Launch& launch) {
  return std::ranges::any_of(launch.kernel.shared_stretches, [&](uint32_t stretch) {
    return launch.program.shared_variables[stretch].name == "__nvptx_uni";
  });
}

KernelLaunch describe(const Launch& launch) {
  return {.symbol = launch.kernel.function->name,
          .device = launch.device,
          .teams = launch.grid,
          .threads = launch.block,
          .warp_size = kWarpSize,
          .footprint = launch.footprint,
          .hides = {.moves = true, .only_widths = launch.kernel.is_of_cuda},
          .warps_are_threads = has_uniform_warps(launch),
          .identity = launch.kernel.identity.get(),
          .locate = [find_line = launch.program.find_line, keeps = launch.kernel.identity](
                        CodeAddress code) { return find_source(*find_line, code); },
          .find_variable = [&](std::string_view symbol) -> std::optional<KernelLaunch::Variable> {
            const auto found = launch.program.variables.find(symbol);
            if (found == launch.program.variables.end())
              return std::nullopt;
            return {{found->second->base, {found->second->data, found->second->bytes}}};
          }};
}

void explain(Driver& driver, const Launch& launch, const Fault& fault) {
  const SourceFrame source = find_source(*launch.program.find_line, fault.code).back();
  const ThreadPlace place{launch.kernel.function->name, launch.device, launch.grid.at(fault.block),
                          launch.block.at(fault.thread),
                          source.line == 0 ? "" : fmt::format("{}:{}", source.file, source.line)};
  if (!fault.mistake.kind)
    print_error(format_mistake(fault.mistake, place));
  else
    driver.report_mistake(fault.mistake, place);
}

}  // namespace

std::optional<FaultKind> run(Driver& driver, const Launch& launch, Past& past) {
  const auto fault = run_grid<Block, Fault>(driver, launch, launch.grid, describe, past);
  if (!fault)
    return std::nullopt;
  explain(driver, launch, *fault);
  return fault->kind;
}

}  // namespace tenure::sim::ptx
