#pragma once

// All that `tenure cc` knows of the versions of clang is in the table here.

#include <algorithm>
#include <filesystem>
#include <limits>
#include <string>

namespace tenure::cc {

enum class Trait {
  /// It can be used at all.
  kOffloads,
  /// Its link step is clang-linker-wrapper, and not clang-offload-wrapper.
  kHasLinkerWrapper,
  /// It packs images with llvm-offload-binary, which is not in clang's own packages.
  kPacksWithLlvmTool,
  /// libomptarget is in liboffload-N-dev, and no longer in libomp-N-dev.
  kHasOffloadPackage,
  kBuildsSeveralArchitectures,
  /// The two ways to name an architecture. 15 needs both, or it looks for a GPU in this machine.
  kTakesMarch,
  kTakesOffloadArch,
  /// For virtual calls its image for the host imports a function that only the plugin has.
  kImportsFromHostPlugin,

  /// LLVM's device runtime is a file for each processor, which 14 calls "new".
  kHasRuntimePerProcessor,
  kCallsRuntimeNew,
  /// The link takes a device runtime from libomptarget.devicertl.a, a host archive with images in
  /// it; or else from TRIPLE/libompdevice.a, which holds plain bitcode.
  kLinksRuntimeFromHostArchive,
  kLinksRuntimeFromDeviceArchive,
  /// It can compile and use Tenure's device runtime.
  kCompilesOurRuntime,
  /// LLVM's runtime for AMD prints only with LLVM's libc, or with the few functions of ours.
  kNeedsLibcForAmd,

  /// For NVIDIA without LTO, a part of LLVM's runtime is assembled apart from the program. It keeps
  /// the PTX that the software GPU runs only if the link is given -g.
  kAssemblesRuntimeApart,
  /// It gives reductions line tables that the check before an LTO link rejects. AMD's linker can
  /// skip the check. NVIDIA's cannot, and passes no -g on to ptxas.
  kHasBrokenLineTables,
  /// It can read the ROCm device libraries that are still to be had.
  kReadsRocmLibraries,
  /// It makes code objects of version 6, which an older ROCm's libraries lack.
  kMakesCodeObject6,
  /// Below -O2, its link for AMD crashes.
  kCrashesInUnoptimisedLink,
  /// At -O0 its link for AMD leaves the device runtime a stack frame of 50 KB.
  kOptimisesLinkAsAsked,
  /// In unoptimised code for AMD it may drop the jump by which a warp passes a branch that none of
  /// its lanes takes. The warp then arrives at that branch's barriers.
  kRunsBarriersWithNoLanes,
  /// If OpenMP's optimiser gives up on a large kernel, it may still mark it as SPMD. Every thread
  /// then runs what one should.
  kMisdescribesUnsettledKernels,
  /// With -g and no -O, its link for NVIDIA has ptxas optimise code that is meant for a debugger.
  kOptimisesDebugPtx,
  /// Its linkers can be told which passes to run.
  kTakesLinkPipeline,
};

struct TraitVersions {
  Trait trait;
  int first;
  int last = std::numeric_limits<int>::max();
};

inline constexpr TraitVersions kTraits[] = {
    {Trait::kOffloads, 14},
    {Trait::kHasLinkerWrapper, 15},
    {Trait::kPacksWithLlvmTool, 22},
    {Trait::kHasOffloadPackage, 20},
    {Trait::kBuildsSeveralArchitectures, 16},
    {Trait::kTakesMarch, 14, 15},
    {Trait::kTakesOffloadArch, 15},
    {Trait::kImportsFromHostPlugin, 23},
    {Trait::kHasRuntimePerProcessor, 14, 19},
    {Trait::kCallsRuntimeNew, 14, 14},
    {Trait::kLinksRuntimeFromHostArchive, 15, 20},
    {Trait::kLinksRuntimeFromDeviceArchive, 21},
    {Trait::kCompilesOurRuntime, 19},
    {Trait::kNeedsLibcForAmd, 17},
    {Trait::kAssemblesRuntimeApart, 20},
    {Trait::kHasBrokenLineTables, 21, 21},
    {Trait::kReadsRocmLibraries, 15},
    {Trait::kMakesCodeObject6, 20},
    {Trait::kCrashesInUnoptimisedLink, 18, 19},
    {Trait::kOptimisesLinkAsAsked, 20},
    {Trait::kRunsBarriersWithNoLanes, 19, 19},
    {Trait::kMisdescribesUnsettledKernels, 18},
    {Trait::kOptimisesDebugPtx, 20, 20},
    {Trait::kTakesLinkPipeline, 20},
};

/// The version to advise where there is no usable one.
inline constexpr int kAdvisedVersion = 22;

struct Compiler {
  bool has(Trait trait) const {
    return std::ranges::any_of(kTraits, [&](const TraitVersions& row) {
      return row.trait == trait && row.first <= version && version <= row.last;
    });
  }

  /// As it is called. An unpacked toolchain keeps OpenMP's libraries beside this path.
  std::filesystem::path path;
  /// The folder to which that leads, with clang's other programs.
  std::filesystem::path tools;
  int version = 0;
  /// What --version prints, which tells builds apart.
  std::string banner;
};

}  // namespace tenure::cc
