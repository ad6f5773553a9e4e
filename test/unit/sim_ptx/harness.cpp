#include "harness.h"

#include <gtest/gtest.h>

#include "common/base/text.h"
#include "sim/ptx/linker.h"

namespace tenure::sim::ptx {
namespace {

constexpr std::string_view kPrologue = R"(
.global .align 16 .b8 cells[64];
.visible .entry test(.param .u64 results) {
  .reg .b64 %d, %out, %q<10>;
  .reg .b32 %t, %n, %b, %r<10>;
  .reg .b16 %h<4>;
  .reg .pred %p<4>;
  mov.b64 %d, 0;
  mov.pred %p0, 0; mov.pred %p1, 0; mov.pred %p2, 0; mov.pred %p3, 0;
  mov.u32 %t, %tid.x;
)";
constexpr std::string_view kEpilogue = R"(
  mov.u32 %n, %ntid.x;
  mov.u32 %b, %ctaid.x;
  mad.lo.u32 %n, %n, %b, %t;
  ld.param.u64 %out, [results];
  mad.wide.u32 %out, %n, 8, %out;
  st.global.u64 [%out], %d;
})";

Result<std::unique_ptr<const Program>> load(const std::vector<std::string>& texts, Memory& memory) {
  const std::string text = join(texts, "\n");
  return link(TENURE_TRY(read_text(text)), memory, 0);
}

}  // namespace

Outcome run_body(std::string_view body, Shape shape, std::string_view declarations) {
  Driver driver(Vendor::kNvidia, {.threads = 2});
  const auto program =
      load({fmt::format("{}{}{}{}{}", kHeader, declarations, kPrologue, body, kEpilogue)},
           driver.memory());
  Outcome outcome{.results = std::vector<uint64_t>(shape.grid.x * shape.block.x)};
  if (!program) {
    ADD_FAILURE() << program.error().message;
    return outcome;
  }
  const Address results = driver.memory()
                              .register_host(outcome.results.data(), 8 * outcome.results.size(),
                                             kAllDevices, Memory::HostAddress::kAlias)
                              ->base;
  const Bytes arguments = std::as_bytes(std::span(&results, 1));
  Past past;
  Heap heap{.limit = 1000};
  testing::internal::CaptureStderr();
  outcome.fault = run(driver,
                      {.program = **program,
                       .kernel = (*program)->kernels.at("test"),
                       .grid = shape.grid,
                       .block = shape.block,
                       .dynamic_shared_bytes = shape.dynamic_shared_bytes,
                       .extra_stack_bytes = 1024,
                       .arguments = {arguments.begin(), arguments.end()},
                       .heap = heap},
                      past);
  outcome.errors = testing::internal::GetCapturedStderr();
  return outcome;
}

std::string refusal_of(const std::vector<std::string>& modules) {
  Driver driver(Vendor::kNvidia, {.memory_bytes = 1 << 20});
  const auto program = load(modules, driver.memory());
  return program ? "loads" : program.error().message;
}

}  // namespace tenure::sim::ptx
