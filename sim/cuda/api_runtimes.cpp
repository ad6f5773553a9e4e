// What the driver does for Tenure's libcudart, and what it says to NVIDIA's.

#include <dlfcn.h>

#include <filesystem>

#include "common/events/findings.h"
#include "common/image/fat_binary.h"
#include "sim/cuda/call.h"
#include "sim/cuda_libraries/extensions.h"
#include "sim/driver_support/threads.h"
#include "sim/ptx/fat_binary.h"
#include "sim/ptx/linker.h"

using namespace tenure;
using namespace tenure::sim;
using namespace tenure::sim::cuda;

namespace {

/// The driver, which a call that only reports may be the first to use.
Library& started_library() {
  Library& library = Library::instance();
  library.driver.attach_to_process();
  return library;
}

std::string file_of(const void* address) {
  Dl_info found{};
  return dladdr(address, &found) != 0 ? found.dli_fname : "the program";
}

[[noreturn]] void explain_lack_of_code(Call& call, const ProgramImage& image,
                                       std::span<const Bytes> fat_binaries, int architecture,
                                       const Error& error) {
  uint32_t oldest_ptx = UINT32_MAX;
  for (const Bytes bytes : fat_binaries)
    oldest_ptx = std::min(
        oldest_ptx, FatBinary::read(bytes).value_or(FatBinary()).oldest_ptx.value_or(UINT32_MAX));
  const std::string file = file_of(image.fat_binary);
  if (oldest_ptx == UINT32_MAX)
    call.lack(
        fmt::format("the kernels of {} hold no PTX, which is what the software GPU runs", file),
        fmt::format("rebuild with nvcc -gencode arch=compute_{0},code=compute_{0}, with clang "
                    "--cuda-include-ptx=all, or with CMAKE_CUDA_ARCHITECTURES={0}",
                    architecture),
        CUDA_ERROR_NO_BINARY_FOR_GPU);
  if (std::cmp_greater(oldest_ptx, architecture))
    call.lack(fmt::format("the kernels of {} need sm_{}, and the software GPU is sm_{}", file,
                          oldest_ptx, architecture),
              fmt::format("set TENURE_SIM_NVIDIA_ARCH=sm_{}", oldest_ptx),
              CUDA_ERROR_NO_BINARY_FOR_GPU);
  call.lack(fmt::format("the kernels of {} cannot be read: {}", file, error.message), "",
            CUDA_ERROR_INVALID_PTX);
}

}  // namespace

const char* tenure_cuda_act_for(const char* call) {
  return std::exchange(OuterCall::of_this_thread(), {call}).name;
}

void tenure_cuda_report_lack(const char* what) {
  OuterCall& outer = OuterCall::of_this_thread();
  outer.is_explained = true;
  run_or_end([&] {
    started_library().report_lack(fmt::format("the software GPU does not support {}", what), "",
                                  outer.name);
  });
}

void tenure_cuda_report_refusal(const char* place, const char* status) {
  run_or_end([&] {
    if (findings::are_wanted() && !OuterCall::of_this_thread().is_explained)
      started_library().driver.report_mistake(
          {FindingKind::kInvalidCall, fmt::format("it fails with {}, and does nothing", status)},
          place);
  });
}

CUresult tenure_cuda_load(CUmodule* handle, const ProgramImage& image, CUmodule twin) {
  return Call::run(__func__, [&](Call& call) {
    Context& context = call.healthy_context();
    const int architecture = context.model.architecture;
    std::vector<Bytes> all = {measure_fat_binary(image.fat_binary)};
    std::ranges::transform(image.parts, std::back_inserter(all), measure_fat_binary);
    const Result<ptx::Image> code =
        ptx::read_fat_binary(all.front(), architecture, std::span(all).subspan(1));
    if (!code)
      explain_lack_of_code(call, image, all, architecture, code.error());

    const ptx::LinkOptions options{
        .defers_rejections = true,
        .twin = twin != nullptr ? call.find(call.library.modules, twin)->program.get() : nullptr};
    auto program = ptx::link(*code, call.memory, context.device, options);
    if (!program) {
      require(program.error().kind != Error::Kind::kOutOfMemory, CUDA_ERROR_OUT_OF_MEMORY);
      explain_lack_of_code(call, image, all, architecture, program.error());
    }
    call.library.belongings.add_variables(**program);
    give_handle(handle, call.library.modules,
                std::make_shared<Module>(context, std::move(*program), code->architecture));
  });
}

CUresult tenure_cuda_free_belongings() {
  return Call::run(__func__, [&](Call& call) {
    Context& context = call.current_context();
    context.await(context.outstanding());
    Library& library = call.library;
    for (const uint64_t handle : library.belongings.of(context)) {
      library.belongings.remove(handle);
      if (library.streams.peek(handle))
        context.retire_stream(*library.streams.remove(handle, call.name()));
      else if (library.events.peek(handle))
        library.events.remove(handle, call.name());
      else if (const AllocationPtr allocation = call.memory.find(handle))
        call.memory.free(*allocation);
    }
  });
}

/// NVIDIA's runtime, which each of its libraries holds too, begins by asking for tables of
/// functions that are not documented.
extern "C" [[gnu::visibility("default")]] CUresult cuGetExportTable(const void** /*table*/,
                                                                    const CUuuid* /*id*/) {
  const std::string file = file_of(__builtin_return_address(0));
  const std::string name = std::filesystem::path(file).filename();
  const auto refuse = [&](Call& call) {
    started_library();
    if (name.starts_with("libcudart.") || name.starts_with("libcublas."))
      call.lack(fmt::format("NVIDIA's own {} was loaded in place of the software GPU's", file),
                "link with -Wl,--enable-new-dtags, so that LD_LIBRARY_PATH comes before the "
                "program's own run path; CUDA 12 and 13 are served");
    if (name.starts_with("libcu") || name.starts_with("libnv") || name.starts_with("libnpp"))
      call.lack(fmt::format("NVIDIA's {} cannot run on the software GPU", name));
    call.lack(
        fmt::format("{} holds NVIDIA's static libcudart, which cannot run on the software GPU",
                    file),
        "rebuild with nvcc -cudart shared, with -lcudart in place of -lcudart_static, or with "
        "CMAKE_CUDA_RUNTIME_LIBRARY=Shared");
  };
  return Call::run(__func__, refuse, Call::Needs::kNothing);
}
