#include "tools/fc/flang.h"

#include <algorithm>

#include "common/base/substrings.h"
#include "common/base/text.h"
#include "common/jit/child_process.h"
#include "tools/commands.h"
#include "tools/fc/job.h"
#include "tools/fc/mends.h"
#include "tools/fc/procedure.h"

namespace tenure::fc {
namespace {

namespace fs = std::filesystem;

/// What stands for the source while clang lists its steps.
constexpr const char* kNoSource = "/dev/null";
constexpr const char* kIsDevice = "-fopenmp-is-target-device";
constexpr const char* kHostIr = "-fopenmp-host-ir-file-path";

/// One source file on its way from flang's front end to clang's.
class Translation {
 public:
  Translation(Job front_end, fs::path folder, const cc::Compiler& clang, bool is_for_checking)
      : front_end_(std::move(front_end.drop("-emit-obj"))),
        folder_(std::move(folder)),
        clang_(clang),
        is_for_checking_(is_for_checking) {}

  /// `step` is clang's for the host. Call this first.
  Result<std::string> for_host(const Job& step) {
    Words targets;
    std::ranges::copy_if(step.words, std::back_inserter(targets),
                         [](auto& word) { return word.starts_with("--offload-targets="); });
    Finished finished = TENURE_TRY(translate(Job(front_end_).add(targets)));
    // flang has `private` and `firstprivate` on `target` only as an experiment, which changes how
    // every region gets its scalars. So that is kept for the files that need it.
    if (finished.errors.find("PRIVATE in TARGET construct") != kNowhere) {
      front_end_.add({"-mmlir", "--enable-delayed-privatization-staging"});
      finished = TENURE_TRY(translate(Job(front_end_).add(targets)));
    }
    TENURE_TRY(front_end_.conclude(finished));
    const std::string hlfir = without_inclusions(finished.output);
    std::string ir = place_target_regions(TENURE_TRY(
        lower(Job(front_end_).add(targets), wait_before_transfers(name_maps_and_file(hlfir)))));
    if (!is_for_checking_)
      return ir;
    return fmt::format("{}module asm \"{}\"\n", add_attributes(ir, "sanitize_address"),
                       cc::as_assembly(find_lost_scalars_in_hlfir(hlfir), R"(\22)"));
  }

  Result<std::string> for_device(const Job& step, cc::Vendor vendor) const {
    Job job = front_end_;
    std::erase_if(job.words, [](const std::string& word) {
      return word.starts_with("-debug-info-kind=") || word.starts_with("-dwarf-version=") ||
             word.starts_with("-O");
    });
    // Only when it optimises does flang write out array intrinsics, and not call its runtime.
    job.drop("-pic-is-pie")
        .add({"-O2", "-debug-info-kind=line-tables-only", kIsDevice, kHostIr,
              step.value_of(kHostIr)});
    if (vendor == cc::Vendor::kHost)
      return lower_for_device(job);

    job.drop("-triple", 1).drop("-target-cpu", 1).drop("-tune-cpu", 1).drop("-target-feature", 1);
    job.add({"-triple", step.value_of("-triple"), "-target-cpu", step.value_of("-target-cpu"),
             "-complex-range=improved"});
    if (vendor == cc::Vendor::kNvidia)  // There it cannot call a function with a complex result.
      job.add({"-mllvm", "-force-mlir-complex"});
    for (const std::string& word : step.words)
      if (word.starts_with("-mcode-object-version="))
        job.add({word});
    // Any function may come to a barrier.
    std::string ir = add_attributes(TENURE_TRY(lower_for_device(job)), "convergent");
    ir = vendor == cc::Vendor::kNvidia ? suit_to_nvidia(ir) : suit_to_amd(ir);
    return is_for_checking_ ? keep_unoptimised(TENURE_TRY(without_private_copies(ir))) : ir;
  }

 private:
  /// Its output is HLFIR.
  static Result<Finished> translate(Job job) {
    job.add(
        {"-emit-hlfir", "-mmlir", "--mlir-print-debuginfo", "-mmlir", "--mlir-print-op-generic"});
    return run_to_end(job.write("-").words, {});
  }

  Result<std::string> lower_for_device(const Job& job) const {
    Finished finished = TENURE_TRY(translate(job));
    // For NVIDIA it refuses all mention of real(10), even in the module ieee_arithmetic. The HLFIR
    // for the host's processor differs only in its attributes, which an empty file gives.
    if (finished.errors.find("is not an enabled type for this target") != kNowhere) {
      Job as_host = job;
      as_host.drop("-triple", 1).drop("-target-cpu", 1);
      finished = TENURE_TRY(translate(as_host.add({"-triple", front_end_.value_of("-triple")})));
      TENURE_TRY(write_text(folder_ / "empty.f90", "\n"));
      const Finished empty = TENURE_TRY(translate(Job(job).read("f95", folder_ / "empty.f90")));
      TENURE_TRY(job.conclude(empty, Job::Warnings::kDropped));
      finished.output = with_attributes_of(empty.output, finished.output);
    }
    TENURE_TRY(job.conclude(finished, Job::Warnings::kDropped));
    return lower(job, without_inclusions(finished.output));
  }

  /// Gives IR that LLVM's passes have not seen: those are clang's to run.
  Result<std::string> lower(Job job, std::string_view hlfir) const {
    const fs::path source = fs::absolute(job.words.back());
    const fs::path input = folder_ / "mended.mlir";
    const fs::path ir = folder_ / "lowered.ll";
    TENURE_TRY(write_text(input, hlfir));
    job.add({"-emit-llvm", "-mllvm", "-opt-bisect-limit=0", "-mllvm", "-opt-bisect-verbose=false"});
    TENURE_TRY(job.read("mlir", input).write(ir).run(Job::Warnings::kDropped));
    const auto as_file = [](const fs::path& path) {
      return fmt::format(R"(filename: "{}", directory: "{}")", path.filename().string(),
                         path.parent_path().string());
    };
    return without_borrowed_lines(
        replace_all(TENURE_TRY(read_text(ir)), as_file(input), as_file(source)));
  }

  /// flang copies a descriptor for each use of an array, which would overrun a GPU's stack. It also
  /// loads a reduction's variable for no use, which would race with the teams that have finished.
  Result<std::string> without_private_copies(std::string_view ir) const {
    const fs::path file = folder_ / "lowered.ll";
    TENURE_TRY(write_text(file, ir));
    TENURE_TRY((Job{{clang_.tools / "opt", "-S", "-passes=dce,sroa", file, "-o", file}}.run()));
    return read_text(file);
  }

  Job front_end_;
  const fs::path folder_;
  const cc::Compiler& clang_;
  const bool is_for_checking_;
};

/// Debian's flang-22 goes with clang-22, and a toolchain's flang with its clang.
fs::path clang_beside(const fs::path& flang) {
  const std::string name = replace_all(flang.filename().string(), "flang-new", "flang");
  const fs::path named = flang.parent_path() / replace_all(name, "flang", "clang");
  return named != flang && fs::exists(named) ? named : fs::canonical(flang).parent_path() / "clang";
}

}  // namespace

Flang::Flang(fs::path path, cc::Request request, cc::Choice clang)
    : path_(std::move(path)),
      request_(std::move(request)),
      arguments_(Arguments::divide(request_.arguments)),
      clang_(std::move(clang)) {
  request_.targets = clang_.targets;
}

Result<Flang> Flang::prepare(const fs::path& path, const cc::Request& request) {
  if (request.prints_flags)
    return fail("no flags make flang do what `tenure fc` does, so there are none to print");
  if (!request.last_of({"-fopenacc"}).empty())
    return fail("flang cannot offload OpenACC: use gfortran");
  cc::Request for_clang = request;
  const auto try_with = [&](const fs::path& clang) -> Result<cc::Choice> {
    for_clang.compiler = clang;
    cc::Choice choice = TENURE_TRY(cc::choose(for_clang));
    if (choice.compiler.version != kFlangVersion)
      return fail("flang {0} needs clang {0}, which {1} is not", kFlangVersion, clang.string());
    return choice;
  };
  // TENURE_CLANG may be meant for a project's C alone.
  Result<cc::Choice> clang = try_with(request.compiler.value_or(clang_beside(path)));
  if (!clang && request.compiler)
    clang = try_with(clang_beside(path));
  return Flang(path, for_clang, TENURE_TRY(clang));
}

Result<Words> Flang::clang_with(Words arguments) const {
  cc::Request request = request_;
  request.arguments = std::move(arguments);
  return cc::command_for(request, clang_);
}

Status Flang::compile(const Arguments::Source& source, const fs::path& folder,
                      const fs::path& object) const {
  // The checker finds the bounds of arrays in the debug information.
  Words flang{path_, "-fopenmp", "-fopenmp-version=52", "-g", "-c"};
  flang.insert(flang.end(), arguments_.to_translate.begin(), arguments_.to_translate.end());
  if (request_.is_for_checking)  // Its runtime, which is not instrumented, then reads less.
    flang.insert(flang.end(), {"-g", "-O2"});
  if (!source.language.empty())
    flang.insert(flang.end(), {"-x", source.language});
  flang.push_back(source.path);
  Translation translation(TENURE_TRY(Job::of(flang)).front(), folder, clang_.compiler,
                          request_.is_for_checking);

  Words words = arguments_.to_generate;
  words.insert(words.end(), {"-c", "-xc", kNoSource, "-o", object});
  for (Job& step : TENURE_TRY(Job::of(TENURE_TRY(clang_with(words))))) {
    if (step.words.back() == kNoSource) {
      std::string ir;
      if (step.has(kIsDevice)) {
        const cc::Vendor vendor =
            TENURE_TRY(cc::Target::of_triple(step.value_of("-triple"))).vendor;
        ir = TENURE_TRY(translation.for_device(step, vendor));
        // It comes first, since it calls the vendor's mathematics.
        const fs::path library = TENURE_TRY(cc::fortran_library(clang_.compiler, vendor));
        step.words.insert(step.words.begin() + 2, {"-mlink-builtin-bitcode", library});
      } else {
        ir = TENURE_TRY(translation.for_host(step));
      }
      TENURE_TRY(write_text(folder / "mended.ll", ir));
      step.read("ir", folder / "mended.ll");
    }
    TENURE_TRY(step.run());
  }
  return {};
}

Result<int> Flang::build(const fs::path& folder) const {
  using Action = Arguments::Action;
  if (arguments_.action == Action::kOther) {
    Words command{path_};
    if (request_.has_inputs())
      command.insert(command.end(), {"-fopenmp", "-fopenmp-version=52"});
    command.insert(command.end(), request_.arguments.begin(), request_.arguments.end());
    return tool::become(std::move(command));
  }
  const bool links = arguments_.action == Action::kLink;
  // The drivers put their own temporary files there too.
  setenv("TMPDIR", folder.c_str(), 1);
  Words rest = TENURE_TRY(
      arguments_.compile_each(folder, [&](const Arguments::Source& source, const fs::path& object) {
        return compile(source, folder, object);
      }));
  if (!links && !arguments_.has_other_inputs)
    return EXIT_SUCCESS;

  if (links) {
    // Its driver knows where its runtime is.
    const Job link = TENURE_TRY(Job::of({path_, "-lm"})).back();
    for (const std::string& word : link.words)
      if (word.starts_with("-L") && fs::exists(fs::path(word.substr(2)) / "libflang_rt.runtime.a"))
        rest.push_back(word);
    rest.insert(rest.end(), {"-lflang_rt.runtime", "-latomic", "-lm"});
  } else {
    rest.emplace_back("-c");
  }
  return tool::become(TENURE_TRY(clang_with(rest)));
}

}  // namespace tenure::fc
