#include "tools/cc/plan.h"

#include <algorithm>

#include "common/base/text.h"
#include "tools/cc/host_checks.h"
#include "tools/cc/optimiser_terms.h"

namespace tenure::cc {
namespace {

using Path = std::filesystem::path;

/// Tenure's device runtime counts on the lanes of NVIDIA's warps running apart.
constexpr int64_t kOldestNvidiaForOurRuntime = 70;

/// Passes to run before the usual ones of a link with that runtime. Once its parallel entry has
/// been inlined, the call of the region is direct but has the wrong types. The usual order mends
/// those only after its last inlining.
constexpr std::string_view kInlineParallelRegions =
    "openmp-opt-postlink,globaldce,always-inline,function(instcombine<no-verify-fixpoint>)";

/// LLVM's own limit is 256, and a kernel takes about a round for each store that the next one
/// needs.
constexpr std::string_view kLetOptimiserSettle = "-openmp-opt-max-iterations=4096";

class Planner {
 public:
  Planner(const Request& request, std::span<const Target> targets, const Compiler& compiler,
          const Machine& machine)
      : request_(request), targets_(targets), compiler_(compiler), machine_(machine) {}

  Plan make() && {
    // Line tables place the findings, name the mapped variables, and keep the PTX in a cubin.
    add({"-fopenmp", "-gline-tables-only", "-Wno-unused-command-line-argument"});
    if (!compiler_.has(Trait::kOffloads))
      lacks("a clang from 14 on", install("clang-{}", kAdvisedVersion));
    plan_host_libraries();
    need_tool(
        compiler_.has(Trait::kHasLinkerWrapper) ? "clang-linker-wrapper" : "clang-offload-wrapper",
        "clang-tools-{}");
    if (compiler_.has(Trait::kPacksWithLlvmTool))
      need_tool("llvm-offload-binary", "llvm-{}");
    if (uses_our_runtime())
      plan_our_runtime();
    else
      plan_llvms_runtime();
    if (plan_.library && request_.is_for_checking)
      plan_checking();
    if (std::ranges::any_of(targets_, is_gpu) &&
        compiler_.has(Trait::kMisdescribesUnsettledKernels))
      add({"-Xarch_device", fmt::format("-mllvm={}", kLetOptimiserSettle),
           fmt::format("-Wl,--offload-opt={}", kLetOptimiserSettle)});
    if (is_for(Vendor::kNvidia))
      plan_nvidia();
    if (is_for(Vendor::kAmd))
      plan_amd();
    if (is_for(Vendor::kHost) && compiler_.has(Trait::kImportsFromHostPlugin))
      add_for_linker(Vendor::kHost, "-zundefs");
    plan_targets();
    // Otherwise a first pass would use up the input.
    if (!request_.last_of({"-E"}).empty() && !request_.last_of({"-"}).empty() &&
        compiler_.has(Trait::kHasLinkerWrapper))
      add({"--offload-host-only"});
    return std::move(plan_);
  }

 private:
  void add(const std::vector<std::string>& flags) {
    plan_.flags.insert(plan_.flags.end(), flags.begin(), flags.end());
  }
  void add_for_linker(Vendor vendor, const std::string& flag) {
    add({fmt::format("-Xoffload-linker-{}", triple_of(vendor)), flag});
  }
  void lacks(std::string_view piece, std::string_view advice) {
    std::string line = fmt::format("{}: {}", piece, advice);
    if (std::ranges::count(plan_.missing, line) == 0)
      plan_.missing.push_back(std::move(line));
  }
  static std::string install(std::string_view packages, int version) {
    return "install " + fmt::format(fmt::runtime(packages), version);
  }
  void need_tool(const char* name, std::string_view package) {
    if (!machine_.has_file(compiler_.tools / name))
      lacks(name, install(package, compiler_.version));
  }

  /// The first of `folders` that has `file`, or an empty path.
  Path folder_with(const Path& file, std::initializer_list<Path> folders) const {
    const auto* const found = std::ranges::find_if(folders, [&](const Path& folder) {
      return !folder.empty() && machine_.has_file(folder / file);
    });
    return found != folders.end() ? *found : Path();
  }

  bool is_for(Vendor vendor) const {
    return std::ranges::count(targets_, vendor, &Target::vendor) != 0;
  }
  static bool is_gpu(const Target& target) { return target.vendor != Vendor::kHost; }

  Path prefix() const { return compiler_.tools.parent_path(); }

  Path find_host_libraries() const {
    const Path lib = prefix() / "lib";
    const Path lib64 = prefix() / "lib64";
    constexpr const char* kUnknown = "x86_64-unknown-linux-gnu";
    const std::string_view pc = triple_of(Vendor::kHost);
    return folder_with("libomptarget.so",
                       {(compiler_.path.parent_path() / "../lib").lexically_normal(), lib,
                        lib / kUnknown, lib / pc, lib64, lib64 / kUnknown, lib64 / pc});
  }

  void plan_host_libraries() {
    if (libraries_.empty())
      return lacks(
          "OpenMP's offload library (libomptarget)",
          install(compiler_.has(Trait::kHasOffloadPackage) ? "libomp-{0}-dev and liboffload-{0}-dev"
                                                           : "libomp-{}-dev",
                  compiler_.version));
    add({"-L" + libraries_.string(), "-Wl,-rpath," + libraries_.string()});
    if (const Path headers = folder_with("omp.h", {libraries_.parent_path() / "include"});
        !headers.empty())
      add({"-isystem", headers});
  }

  std::string llvms_runtime_file(const Target& target) const {
    const char* const vendor = target.vendor == Vendor::kAmd ? "amdgpu" : "nvptx";
    if (compiler_.has(Trait::kHasRuntimePerProcessor))
      return fmt::format("libomptarget-{}{}-{}.bc",
                         compiler_.has(Trait::kCallsRuntimeNew) ? "new-" : "", vendor,
                         target.processor());
    // The host archive itself proves nothing: a toolchain with no runtime needs an empty one.
    return compiler_.has(Trait::kLinksRuntimeFromHostArchive)
               ? fmt::format("libomptarget-{}.bc", vendor)
               : "libompdevice.a";
  }

  Path gpu_folder_with(const Path& file, Vendor vendor) const {
    return folder_with(
        file, {libraries_, libraries_ / triple_of(vendor), prefix() / "lib" / triple_of(vendor)});
  }

  /// LLVM's is known to work on hardware, so ours is the default only where that is missing.
  bool uses_our_runtime() const {
    if (std::ranges::none_of(targets_, is_gpu))
      return false;
    if (request_.device_runtime)
      return request_.device_runtime == DeviceRuntime::kTenure;
    return compiler_.has(Trait::kCompilesOurRuntime) &&
           std::ranges::any_of(targets_, [&](const Target& target) {
             return is_gpu(target) &&
                    gpu_folder_with(llvms_runtime_file(target), target.vendor).empty();
           });
  }

  bool has_refused_lto() const {
    return request_.last_of({"-foffload-lto", "-fno-offload-lto"}) == "-fno-offload-lto";
  }
  /// 21 can link for NVIDIA with LTO only without line tables, so that is left to the user.
  bool has_lto_for_nvidia() const {
    return compiler_.has(Trait::kHasBrokenLineTables)
               ? !request_.last_of({"-foffload-lto"}).empty() && !has_refused_lto()
               : !has_refused_lto();
  }

  /// Without optimisation, clang makes code for a debugger that NVIDIA's link refuses, and leaves
  /// the device runtime unoptimised too. So a checking build has a little, though the program's
  /// accesses stay as they are written. Printed flags leave that to the command that they go into.
  std::string_view optimisation() const {
    const std::string_view asked = request_.optimisation();
    const bool needs_more =
        request_.is_for_checking && !request_.prints_flags && (asked.empty() || asked == "-O0");
    return needs_more ? "-O1" : asked;
  }

  /// With no -O the link optimises. One that does still leaves alone what was compiled at -O0.
  bool asks_for_little_optimisation() const {
    const std::string_view level = optimisation();
    return level == "-O0" || level == "-O1" || level == "-O" || level == "-Og";
  }

  bool asks_for_debugging() const {
    return !request_.last_of({"-g", "-g2", "-g3", "-ggdb"}).empty();
  }

  void use_lto_for_nvidia() {
    add({"-foffload-lto"});
    // Unoptimised code with line tables becomes PTX for a debugger, which ptxas refuses in a link
    // that optimises, as one with no -O does. Optimised code has only directives in any case.
    const bool is_for_debugger = optimisation() == "-O0" && asks_for_debugging();
    if (!is_for_debugger && request_.last_of({"-g0", "-gline-tables-only", "-g"}) != "-g0")
      add({fmt::format("-Xopenmp-target={}", triple_of(Vendor::kNvidia)),
           "-gline-directives-only"});
  }

  void plan_llvms_runtime() {
    for (const Target& target : targets_) {
      if (!is_gpu(target))
        continue;
      const std::string file = llvms_runtime_file(target);
      const Path folder = gpu_folder_with(file, target.vendor);
      if (folder.empty())
        lacks(fmt::format("LLVM's device runtime ({})", file),
              compiler_.has(Trait::kCompilesOurRuntime)
                  ? "give --device-runtime tenure"
                  : fmt::format("libomp-{}-dev has it for the processors it knows",
                                compiler_.version));
      add({bitcode_path_flag(target.vendor, folder)});
      if (compiler_.has(Trait::kLinksRuntimeFromDeviceArchive))
        add_for_linker(target.vendor, "-L" + folder.string());
    }
    if (is_for(Vendor::kNvidia) && compiler_.has(Trait::kAssemblesRuntimeApart))
      keep_ptx_of_llvms_runtime();
    if (is_for(Vendor::kAmd) && compiler_.has(Trait::kNeedsLibcForAmd) &&
        gpu_folder_with("libcgpu-amdgpu.a", Vendor::kAmd).empty() &&
        folder_with("libc.a", {prefix() / "lib" / triple_of(Vendor::kAmd)}).empty())
      plan_.library = DeviceLibrary{compiler_, {{Vendor::kAmd, DeviceLibrary::Form::kLibcAlone}}};
  }

  void keep_ptx_of_llvms_runtime() {
    if (has_lto_for_nvidia())
      use_lto_for_nvidia();
    else if (!compiler_.has(Trait::kHasBrokenLineTables))
      add_for_linker(Vendor::kNvidia, "-g");
    else  // These two optimisations are what calls the part that is assembled apart.
      add({"-Xarch_device", "-mllvm=-openmp-opt-disable-spmdization", "-Xarch_device",
           "-mllvm=-openmp-opt-disable-state-machine-rewrite"});
  }

  void plan_our_runtime() {
    if (!compiler_.has(Trait::kCompilesOurRuntime))
      lacks("a clang from 19 on, for Tenure's device runtime",
            install("clang-{}", kAdvisedVersion));
    for (const Target& target : targets_)
      if (target.vendor == Vendor::kNvidia &&
          std::strtol(target.architecture.c_str() + 3, nullptr, 10) < kOldestNvidiaForOurRuntime)
        lacks(fmt::format("a device runtime for {}", target.architecture),
              "Tenure's starts at sm_70, so use a clang that has LLVM's");
    if (is_for(Vendor::kAmd) && !request_.last_of({"-mcode-object-version=4"}).empty())
      lacks("a device runtime for code objects of version 4", "Tenure's starts at 5");

    plan_.library.emplace(DeviceLibrary{compiler_});
    if (is_for(Vendor::kNvidia))
      link_our_runtime(Vendor::kNvidia, has_lto_for_nvidia());
    if (is_for(Vendor::kAmd))
      link_our_runtime(Vendor::kAmd, !has_refused_lto());
  }

  void link_our_runtime(Vendor vendor, bool has_lto) {
    using Form = DeviceLibrary::Form;
    plan_.library->parts.push_back({vendor, has_lto ? Form::kAtLink : Form::kInEachFile});
    if (!has_lto)
      return;
    if (vendor == Vendor::kNvidia)
      use_lto_for_nvidia();
    const std::string_view level = optimisation();
    if (compiler_.has(Trait::kTakesLinkPipeline))
      add_for_linker(vendor, fmt::format("--lto-newpm-passes={},lto<{}>", kInlineParallelRegions,
                                         level == "-O3" || level == "-Ofast" ? "O3" : "O2"));
    // Otherwise all of the runtime is assembled, which takes seconds. But ptxas refuses to optimise
    // code that is meant for a debugger.
    else if (vendor == Vendor::kNvidia &&
             (level == "-O0" || (level.empty() && asks_for_debugging())))
      add({"-Wl,--opt-level=O2,--ptxas-arg=-O0"});
    if (vendor == Vendor::kNvidia && compiler_.has(Trait::kOptimisesDebugPtx) && level.empty() &&
        asks_for_debugging())
      add_for_linker(vendor, "-g");
    if (vendor == Vendor::kAmd && compiler_.has(Trait::kRunsBarriersWithNoLanes) &&
        (level.empty() || level == "-O0" || request_.is_for_checking))
      add({"-Wl,--offload-opt=-amdgpu-skip-threshold=0"});
  }

  /// The compiler does not optimise the program's device code, so that has the accesses of the
  /// source and no others. They are pinned before anything else sees them. ThreadSanitizer's pass
  /// makes each atomic operation a call, and is told to do nothing else.
  void plan_checking() {
    plan_.pins_accesses = true;
    plan_.library->extra_flags.emplace_back("-DTENURE_CHECKING");
    for (const DeviceLibrary::Part& part : plan_.library->parts)
      for (const std::string& flag : std::initializer_list<std::string>{
               "-O2", "-Xclang=-O0", "-gline-tables-only", "-Xclang=-fsanitize=thread",
               "-mllvm=-tsan-instrument-memory-accesses=0",
               "-mllvm=-tsan-instrument-func-entry-exit=0",
               "-mllvm=-tsan-instrument-memintrinsics=0",
               "--include=" + (machine_.runtime_sources / "checking/scopes.h").string(),
               "--include=" + (machine_.runtime_sources / "whole_templates.h").string()})
        plan_.last_flags.insert(plan_.last_flags.end(),
                                {fmt::format("-Xopenmp-target={}", triple_of(part.vendor)), flag});
    for (const char* const option : kRestraints)
      plan_.last_flags.push_back(fmt::format("-Wl,--offload-opt={}", option));
    add(flags_to_instrument_host());
    std::ranges::move(
        flags_to_link_host_checks(machine_.runtime_sources.parent_path(), request_.language),
        std::back_inserter(request_.language == Language::kFortran ? plan_.last_flags
                                                                   : plan_.flags));
    if (optimisation() != request_.optimisation())
      plan_.last_flags.emplace_back(optimisation());
  }

  void plan_nvidia() {
    const Path toolkit = folder_with(
        "bin/ptxas",
        {request_.cuda_toolkit, machine_.ptxas.parent_path().parent_path(), "/usr/local/cuda"});
    if (toolkit.empty())
      lacks("ptxas",
            "install NVIDIA's CUDA toolkit (nvidia-cuda-toolkit, in non-free), or set CUDA_PATH");
    // Debian scatters the toolkit over /usr, where clang knows its way.
    if (toolkit != "/usr")
      add({"--cuda-path=" + toolkit.string()});
    add({"-Wno-unknown-cuda-version"});
  }

  void plan_amd() {
    need_tool("ld.lld", "lld-{}");
    if (asks_for_little_optimisation() && compiler_.has(Trait::kCrashesInUnoptimisedLink))
      add({"-Wl,--opt-level=O2"});
    if (asks_for_little_optimisation() && compiler_.has(Trait::kOptimisesLinkAsAsked) &&
        !request_.is_for_checking)
      add_for_linker(Vendor::kAmd, "--lto-O1");
    if (compiler_.has(Trait::kHasBrokenLineTables))
      add_for_linker(Vendor::kAmd, "--disable-verify");
    if (compiler_.has(Trait::kReadsRocmLibraries))
      plan_rocm_libraries();
  }

  void plan_rocm_libraries() {
    constexpr const char* kBitcode = "amdgcn/bitcode";
    const Path own = prefix() / "lib/clang" / std::to_string(compiler_.version);
    const Path bitcode =
        folder_with("ocml.bc", {request_.rocm_bitcode, Path("/opt/rocm") / kBitcode,
                                Path("/usr/lib/x86_64-linux-gnu") / kBitcode, own / kBitcode,
                                own / "lib" / kBitcode});
    if (bitcode.empty())
      return lacks("the ROCm device libraries", "install rocm-device-libs, or set ROCM_PATH");
    for (const Target& target : targets_)
      if (target.vendor == Vendor::kAmd &&
          !machine_.has_file(bitcode /
                             fmt::format("oclc_isa_version_{}.bc", target.processor().substr(3))))
        lacks(fmt::format("the ROCm device library for {}", target.processor()),
              "set ROCM_PATH to a ROCm that knows it");
    add({"--rocm-device-lib-path=" + bitcode.string()});
    if (compiler_.has(Trait::kMakesCodeObject6) &&
        !machine_.has_file(bitcode / "oclc_abi_version_600.bc"))
      add({"-mcode-object-version=5"});
  }

  void plan_targets() {
    std::vector<std::string> triples;
    for (const Target& target : targets_) {
      const std::string triple(triple_of(target.vendor));
      if (std::ranges::count(triples, triple) == 0)
        triples.push_back(triple);
      else if (!compiler_.has(Trait::kBuildsSeveralArchitectures))
        lacks("several architectures of one vendor", install("clang-{}", kAdvisedVersion));
      if (is_gpu(target) && compiler_.has(Trait::kTakesMarch))
        add({"-Xopenmp-target=" + triple, "-march=" + target.architecture});
      if (is_gpu(target) && compiler_.has(Trait::kTakesOffloadArch))
        add({"-Xopenmp-target=" + triple, "--offload-arch=" + target.architecture});
    }
    add({"-fopenmp-targets=" + join(triples, ",")});
  }

  const Request& request_;
  const std::span<const Target> targets_;
  const Compiler& compiler_;
  const Machine& machine_;
  /// The folder of libomptarget. Empty if there is none.
  const Path libraries_ = find_host_libraries();
  Plan plan_;
};

}  // namespace

Plan make_plan(const Request& request, std::span<const Target> targets, const Compiler& compiler,
               const Machine& machine) {
  return Planner(request, targets, compiler, machine).make();
}

}  // namespace tenure::cc
