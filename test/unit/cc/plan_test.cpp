#include "tools/cc/plan.h"

#include <gmock/gmock.h>

#include <map>
#include <set>

#include "common/base/text.h"

namespace tenure::cc {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using Form = DeviceLibrary::Form;
using Part = DeviceLibrary::Part;

Result<Request> request_for(std::string_view command,
                            const std::map<std::string, std::string>& variables = {}) {
  const auto pieces = split(command, " ");
  return Request::parse(
      std::vector<std::string>(pieces.begin(), pieces.end()), [&](const char* name) {
        const auto found = variables.find(name);
        return found != variables.end() ? std::optional(found->second) : std::nullopt;
      });
}

std::string architectures_of(std::string_view command,
                             const std::map<std::string, std::string>& variables = {}) {
  std::vector<std::string> names;
  const Request request = request_for(command, variables).value();
  std::ranges::transform(request.targets, std::back_inserter(names), &Target::architecture);
  return join(names, " ");
}

/// A machine with all that is needed, but for LLVM's device runtime.
class Planning : public testing::Test {
 protected:
  Plan plan(int version, std::string_view command) const {
    const Request request = request_for(command).value();
    return make_plan(request, request.targets, {"/llvm/bin/clang", "/llvm/bin", version},
                     {[&](const std::filesystem::path& path) { return files_.contains(path); }});
  }
  std::string flags(int version, std::string_view command) const {
    return join(plan(version, command).flags, " ");
  }

  std::set<std::filesystem::path> files_{"/llvm/bin/clang-linker-wrapper",
                                         "/llvm/bin/ld.lld",
                                         "/llvm/bin/llvm-offload-binary",
                                         "/llvm/lib/libomptarget.so",
                                         "/usr/local/cuda/bin/ptxas",
                                         "/opt/rocm/amdgcn/bitcode/ocml.bc",
                                         "/opt/rocm/amdgcn/bitcode/oclc_isa_version_90a.bc"};
};

TEST_F(Planning, ACheckingBuildOptimisesAtLeastALittle) {
  EXPECT_EQ(plan(20, "cc --check --for amd a.c").last_flags.back(), "-O1");
  EXPECT_EQ(plan(20, "cc --check --for amd -O0 a.c").last_flags.back(), "-O1");
  EXPECT_NE(plan(20, "cc --check --for amd -O3 a.c").last_flags.back(), "-O1");
}

TEST_F(Planning, ACheckingBuildTakesOurRuntimeAndOverrulesTheUsersLevel) {
  files_.insert("/llvm/lib/libomptarget-amdgpu.bc");
  const Plan checking = plan(20, "cc --check --for amd -O3 a.c");
  const DeviceLibrary library = checking.library.value_or(DeviceLibrary());
  EXPECT_THAT(library.parts, ElementsAre(Part{Vendor::kAmd, Form::kAtLink}));
  EXPECT_THAT(library.extra_flags, ElementsAre("-DTENURE_CHECKING"));
  EXPECT_THAT(checking.last_flags, testing::Contains("-Xclang=-O0"));
  EXPECT_THAT(plan(18, "cc --check --for amd a.c").missing,
              testing::Contains(HasSubstr("from 19 on")));
}

TEST(Request, TakesAProjectsOwnFlagsAsTargets) {
  // These two are Kokkos's.
  EXPECT_EQ(architectures_of("c++ -fopenmp-targets=nvptx64 -Xopenmp-target -march=sm_70 a.cpp"),
            "sm_70");
  EXPECT_EQ(architectures_of("c++ --for amd -Xopenmp-target -march=gfx90a "
                             "-fopenmp-targets=amdgcn-amd-amdhsa a.cpp"),
            "gfx90a");
  EXPECT_EQ(architectures_of("cc -fopenmp-targets=nvptx64,amdgcn a.c", {{"TENURE_FOR", "SM_90"}}),
            "sm_90 gfx90a");
  EXPECT_EQ(architectures_of("cc --offload-arch=sm_75 a.c", {{"TENURE_FOR", "amd"}}), "sm_75");
  EXPECT_THAT(request_for("cc -Xopenmp-target=nvptx64 -O3 a.c")->arguments,
              ElementsAre("-Xopenmp-target=nvptx64-nvidia-cuda", "-O3", "a.c"));
  EXPECT_THAT(request_for("cc -fopenmp-targets=spir64 a.c").error().message, HasSubstr("spir64"));
}

TEST(Request, PrefersAnOptionToItsVariable) {
  const std::map<std::string, std::string> variables{{"TENURE_DEVICE_RUNTIME", " LLVM "}};
  EXPECT_EQ(request_for("cc a.c", variables)->device_runtime, DeviceRuntime::kLlvm);
  EXPECT_EQ(request_for("cc --device-runtime=Tenure a.c", variables)->device_runtime,
            DeviceRuntime::kTenure);
  EXPECT_EQ(request_for("cc --device-runtime gcc a.c").error().message,
            "--device-runtime takes llvm or tenure, not \"gcc\"");
}

TEST(Request, TellsAQuestionFromABuild) {
  EXPECT_FALSE(request_for("cc -v")->has_inputs());
  EXPECT_TRUE(request_for("cc -E -")->has_inputs());
  EXPECT_TRUE(request_for("cc @objects")->has_inputs());
}

TEST_F(Planning, UsesLlvmsRuntimeOnlyIfEveryGpuHasIt) {
  files_.insert("/llvm/lib/libomptarget-amdgpu-gfx90a.bc");
  EXPECT_THAT(plan(19, "cc --for amd a.c").library->parts,
              ElementsAre(Part{Vendor::kAmd, Form::kLibcAlone}));
  EXPECT_FALSE(plan(16, "cc --for amd a.c").library);
  EXPECT_THAT(plan(19, "cc --for amd,nvidia a.c").library->parts,
              ElementsAre(Part{Vendor::kNvidia, Form::kAtLink}, Part{Vendor::kAmd, Form::kAtLink}));
  EXPECT_THAT(plan(19, "cc --for amd --device-runtime tenure a.c").library->parts,
              ElementsAre(Part{Vendor::kAmd, Form::kAtLink}));
  EXPECT_FALSE(plan(22, "cc --for host --device-runtime tenure a.c").library);
}

TEST_F(Planning, KnowsWhereEachVersionKeepsLlvmsRuntime) {
  for (const auto& [version, file] :
       std::map<int, const char*>{{14, "libomptarget-new-nvptx-sm_80.bc"},
                                  {19, "libomptarget-nvptx-sm_80.bc"},
                                  {20, "libomptarget-nvptx.bc"},
                                  {21, "nvptx64-nvidia-cuda/libompdevice.a"}}) {
    const char* const command = "cc --for nvidia --device-runtime llvm a.c";
    EXPECT_THAT(join(plan(version, command).missing, ""), HasSubstr("device runtime")) << version;
    files_.insert(std::filesystem::path("/llvm/lib") / file);
    EXPECT_THAT(join(plan(version, command).missing, ""), Not(HasSubstr("device runtime")));
  }
}

TEST_F(Planning, ServesEveryCurrentClangWithOurRuntime) {
  for (int version = 19; version <= 24; ++version)
    EXPECT_THAT(plan(version, "cc --for nvidia,amd,host a.c").missing, IsEmpty()) << version;
  EXPECT_THAT(plan(18, "cc --for amd --device-runtime tenure a.c").missing,
              ElementsAre(HasSubstr("a clang from 19 on")));
  EXPECT_THAT(plan(22, "cc --for sm_60 a.c").missing, ElementsAre(HasSubstr("starts at sm_70")));
}

TEST_F(Planning, NamesThePackerThatClang22Needs) {
  files_.erase("/llvm/bin/llvm-offload-binary");
  EXPECT_THAT(plan(21, "cc --for amd a.c").missing, IsEmpty());
  EXPECT_THAT(plan(22, "cc --for amd a.c").missing,
              ElementsAre("llvm-offload-binary: install llvm-22"));
}

TEST_F(Planning, CopiesOurRuntimeIntoEachFileWhereThereIsNoLto) {
  const auto form = [&](int version, const char* command) {
    return plan(version, command).library->parts.front().form;
  };
  EXPECT_EQ(form(22, "cc --for nvidia a.c"), Form::kAtLink);
  EXPECT_EQ(form(22, "cc --for nvidia -foffload-lto -fno-offload-lto a.c"), Form::kInEachFile);
  EXPECT_EQ(form(21, "cc --for nvidia a.c"), Form::kInEachFile);
  EXPECT_EQ(form(21, "cc --for nvidia -foffload-lto a.c"), Form::kAtLink);
  EXPECT_EQ(form(21, "cc --for amd a.c"), Form::kAtLink);
}

TEST_F(Planning, WorksRoundEachVersionsFaults) {
  EXPECT_THAT(flags(19, "cc --for amd -O0 a.c"), HasSubstr("--opt-level=O2"));
  EXPECT_THAT(flags(19, "cc --for amd -O0 -O3 a.c"), Not(HasSubstr("--opt-level")));
  EXPECT_THAT(flags(19, "cc --for amd a.c"), HasSubstr("skip-threshold"));
  EXPECT_THAT(flags(21, "cc --for amd a.c"), HasSubstr("--disable-verify"));
  EXPECT_THAT(flags(22, "cc --for amd a.c"), Not(HasSubstr("--disable-verify")));
  EXPECT_THAT(flags(22, "cc --for amd a.c"), HasSubstr("-mcode-object-version=5"));
  EXPECT_THAT(flags(15, "cc --for amd a.c"), HasSubstr("-march=gfx90a"));
  EXPECT_THAT(flags(16, "cc --for amd a.c"), Not(HasSubstr("-march")));
  EXPECT_THAT(flags(23, "cc --for host a.c"), HasSubstr("-zundefs"));
}

}  // namespace
}  // namespace tenure::cc
