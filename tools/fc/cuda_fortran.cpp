#include "tools/fc/cuda_fortran.h"

#include <algorithm>

#include "common/base/bytes.h"
#include "common/base/text.h"
#include "common/jit/child_process.h"
#include "tools/cc/compile.h"
#include "tools/commands.h"
#include "tools/fc/cuda_mends.h"
#include "tools/fc/job.h"
#include "tools/fc/mends.h"
#include "tools/installation.h"

namespace tenure::fc {
namespace {

namespace fs = std::filesystem;

/// An object's device code is the text from this to the next null.
constexpr std::string_view kStartOfDeviceCode = "; Device code of CUDA Fortran, for tenure fc\n";

constexpr std::string_view kCudafor = R"(module cudafor
  use __fortran_builtins, only: dim3 => __builtin_dim3
  integer, parameter :: cudaSuccess = 0
  interface
    integer function cudaDeviceSynchronize()
    end function
    integer function cudaGetLastError()
    end function
  end interface
end module
)";

bool is_cuda(const Arguments::Source& source) {
  return to_lower(source.path.extension().string()) == ".cuf" || source.language == "cuda";
}

std::vector<std::string> device_code_in(const Words& inputs) {
  std::vector<std::string> found;
  for (const std::string& input : inputs) {
    if (!input.ends_with(".o") && !input.ends_with(".a"))
      continue;
    const Result<Pages> file = map_file(input.c_str());
    const std::string_view text = file ? as_text(file->get()) : "";
    for (size_t at = 0; (at = text.find(kStartOfDeviceCode, at)) != std::string_view::npos;)
      at += found.emplace_back(text.substr(at, text.find('\0', at) - at)).size();
  }
  return found;
}

/// The constructor that flang cannot lower, in C. The host has a symbol of the same name for each
/// kernel and variable, unless that came from a member of an archive that the link passed over.
Result<std::string> registration_of(std::string_view ptx) {
  std::string calls;
  for (const std::string_view line : split(ptx, "\n")) {
    const std::vector<std::string_view> words =
        split(line.substr(0, line.find_first_of("=[;")), " \t()");
    if (words.size() < 3)
      continue;
    if (words[0] == ".extern" && words[1] == ".func" && words.back() != "vprintf" &&
        words.back() != "malloc" && words.back() != "free")
      return fail("a kernel calls {}, which has no code for the device{}", words.back(),
                  words.back().starts_with("__nv_") ? ": set CUDA_PATH to a CUDA toolkit" : "");
    if (words[0] == ".visible" &&
        (words[1] == ".entry" || words[1] == ".global" || words[1] == ".const"))
      calls += fmt::format(
          "  {{ [[gnu::weak]] extern char {0}[]; _FortranACUFRegister{1}(module, {0}, \"{0}\", 0); "
          "}}\n",
          words.back(), words[1] == ".entry" ? "Function" : "Variable");
  }
  return fmt::format(R"(void _FortranACUFRegisterAllocator(void);
void* _FortranACUFRegisterModule(const char* ptx);
void _FortranACUFRegisterFunction(void* module, void* host, const char* name, long);
void _FortranACUFRegisterVariable(void* module, void* host, const char* name, long);
static const char ptx[] = {{
#embed "kernels.ptx" suffix(,)
0}};
[[gnu::constructor]] static void register_kernels(void) {{
  _FortranACUFRegisterAllocator();
  void* module = _FortranACUFRegisterModule(ptx);
{}}}
)",
                     calls);
}

}  // namespace

bool CudaFortran::is_asked_for(const cc::Request& request) {
  const Arguments arguments = Arguments::divide(request.arguments);
  return arguments.action != Arguments::Action::kOther &&
         (std::ranges::any_of(arguments.sources, is_cuda) ||
          !device_code_in(arguments.to_link).empty());
}

CudaFortran::CudaFortran(const fs::path& flang, const cc::Request& request)
    : tools_(fs::canonical(flang).parent_path()), arguments_(Arguments::divide(request.arguments)) {
  for (const fs::path& toolkit :
       {request.cuda_toolkit, cc::locate("ptxas").parent_path().parent_path(),
        fs::path("/usr/local/cuda"), fs::path("/usr/lib/cuda")})
    if (const fs::path file = toolkit / "nvvm/libdevice/libdevice.10.bc";
        mathematics_.empty() && !toolkit.empty() && fs::exists(file))
      mathematics_ = file;
}

Result<CudaFortran> CudaFortran::prepare(const fs::path& flang, const cc::Request& request) {
  if (std::ranges::any_of(request.targets, [](const cc::Target& target) {
        return target.vendor != cc::Vendor::kNvidia;
      }))
    return fail("CUDA Fortran is for NVIDIA's GPUs only");
  CudaFortran compiler(flang, request);
  for (const char* const tool : {"fir-opt", "mlir-opt", "llc", "clang"})
    if (!fs::exists(compiler.tools_ / tool))
      return fail("CUDA Fortran needs {}: install mlir-22-tools, llvm-22 and clang-22", tool);
  return compiler;
}

Result<std::string> CudaFortran::filter(Words command, std::string_view input) const {
  command.front() = tools_ / command.front();
  return run_filter(std::move(command), std::as_bytes(std::span(input)));
}

/// Gives MLIR's form of LLVM's IR, with the device's code in a module of its own.
Result<std::string> CudaFortran::lower(const Arguments::Source& source,
                                       const fs::path& folder) const {
  Words flang{tools_ / "flang", "-c", "-I", folder, "-x", "f95", source.path};
  flang.insert(flang.begin() + 1, arguments_.to_translate.begin(), arguments_.to_translate.end());
  if (source.path.extension() == ".CUF")
    flang.emplace_back("-cpp");
  // Locations are kept until the runtime's calls are made, so that those name Fortran's lines.
  Job front_end = TENURE_TRY(Job::of(flang)).front();
  front_end.drop("-emit-obj")
      .drop("-ffixed-form")
      .add({"-ffree-form", "-emit-fir", "-mmlir", "--mlir-print-debuginfo"});
  TENURE_TRY(front_end.read("cuda", source.path).write(folder / "source.fir").run());
  std::string text = TENURE_TRY(
      filter({"fir-opt", "--cuf-predefined-var-to-gpu", "--canonicalize",
              "--cuf-transform-device-func", "--cuf-device-global", "--cuf-compute-shared-memory",
              "--cuf-allocation-convert", "--cuf-convert", "--mlir-print-debuginfo"},
             TENURE_TRY(read_text(folder / "source.fir"))));
  if (text.find(" cuf.kernel<") != std::string::npos)
    return fail(
        "flang 22 makes no code for `!$cuf kernel do`: write the loop as an attributes(global) "
        "subroutine");
  text = TENURE_TRY(filter(
      {"fir-opt", "--cfg-conversion", "--cg-rewrite", "--external-name-interop", "--target-rewrite",
       "--compiler-generated-names", "--fir-to-llvm-ir", "--cuf-gpu-convert-to-llvm"},
      as_plain_functions(text)));
  return filter({"mlir-opt", "--allow-unregistered-dialect", "--reconcile-unrealized-casts"}, text);
}

Status CudaFortran::compile(const Arguments::Source& source, const fs::path& folder,
                            const fs::path& object) const {
  const auto [host, device] = part_host_and_device(TENURE_TRY(lower(source, folder)));
  const Words translate{"mlir-translate", "--allow-unregistered-dialect", "--mlir-to-llvmir"};
  const std::string device_ir =
      add_attributes(suit_to_nvidia(TENURE_TRY(filter(translate, device))), "convergent");
  TENURE_TRY(write_text(folder / "device.ll", std::string(kStartOfDeviceCode) + device_ir + '\0'));
  const std::string host_ir =
      with_descriptors_on_stack(TENURE_TRY(filter(translate, host))) +
      fmt::format(
          R"(module asm ".pushsection .tenure.device_code,\22e\22; .incbin \22{}\22; .popsection")",
          (folder / "device.ll").string());
  Words clang{"clang", "-w", "-fPIC", "-c", "-xir", "-", "-o", object};
  clang.insert(clang.begin() + 1, arguments_.to_generate.begin(), arguments_.to_generate.end());
  TENURE_TRY(filter(clang, host_ir));
  return {};
}

Result<std::string> CudaFortran::make_image(const Words& inputs, const fs::path& folder) const {
  constexpr const char* kTriple = "-mtriple=nvptx64-nvidia-cuda";
  Words link{"llvm-link", "--suppress-warnings"};
  for (const std::string& code : device_code_in(inputs))
    TENURE_TRY(write_text(link.emplace_back(folder / fmt::format("{}.ll", link.size())), code));
  std::string code = TENURE_TRY(filter(link, ""));
  if (!mathematics_.empty())
    code = TENURE_TRY(filter(
        {"llvm-link", "--suppress-warnings", "-", "--only-needed", "--internalize", mathematics_},
        code));
  return filter({"llc", kTriple, "-mcpu=sm_70"},
                TENURE_TRY(filter({"opt", kTriple, "-mcpu=sm_70", "-O2"}, code)));
}

Result<int> CudaFortran::build(const fs::path& folder) const {
  TENURE_TRY(write_text(folder / "cudafor.f90", kCudafor));
  TENURE_TRY(filter({"flang", "-fsyntax-only", "-J", folder, folder / "cudafor.f90"}, ""));
  Words link = TENURE_TRY(
      arguments_.compile_each(folder, [&](const Arguments::Source& source, const fs::path& object) {
        return compile(source, folder, object);
      }));
  if (arguments_.action == Arguments::Action::kCompile)
    return arguments_.has_other_inputs
               ? Result<int>(fail("compile CUDA Fortran apart from other languages"))
               : EXIT_SUCCESS;

  const std::string ptx = TENURE_TRY(make_image(link, folder));
  TENURE_TRY(write_text(folder / "kernels.ptx", ptx));
  TENURE_TRY(write_text(folder / "registration.c", TENURE_TRY(registration_of(ptx))));
  TENURE_TRY(filter({"clang", "-std=c23", "-w", "-fPIC", "-c", folder / "registration.c", "-o",
                     folder / "registration.o"},
                    ""));
  const std::string libraries = fs::canonical(tool::library_folder());
  link.insert(link.begin(), tools_ / "flang");
  link.insert(link.end(), {folder / "registration.o", "-L" + libraries, "-ltenure_cuda_fortran",
                           "-Xlinker", "-rpath", "-Xlinker", libraries});
  return tool::become(std::move(link));
}

}  // namespace tenure::fc
