#include "common/jit/jit.h"

#include <gmock/gmock.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <thread>

#include "common/jit/child_process.h"
#include "common/jit/llvm_tools.h"
#include "common/os/environment.h"

namespace tenure {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

Bytes bytes_in(const std::string& text) { return std::as_bytes(std::span(text)); }

/// Bitcode of LLVM 16 with one AMD kernel, which calls `callee` if one is given.
std::string amd_bitcode(std::string_view attributes = "nounwind", std::string_view callee = "") {
  const std::string text = fmt::format(
      "target triple = \"amdgcn-amd-amdhsa\"\n"
      "declare hidden void @elsewhere()\n"
      "define amdgpu_kernel void @kernel() #0 {{ {} ret void }}\n"
      "attributes #0 = {{ {} }}",
      callee.empty() ? "" : fmt::format("call void @{}()", callee), attributes);
  return run_filter({find_llvm_tool("llvm-as", 16).value()}, bytes_in(text)).value();
}

template <class T>
std::string error_of(const Result<T>& result) {
  return result ? "(no error)" : result.error().message;
}

uint64_t processes_started() {
  return ledger().totals()[static_cast<size_t>(Resource::kProcess)].acquired;
}

/// Each test must leave the descriptors, the children and a fresh TMPDIR as it found them.
class JitTest : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_NE(mkdtemp(temporary_.data()), nullptr);
    setenv("TMPDIR", temporary_.c_str(), 1);
  }
  void TearDown() override {
    setenv("PATH", path_.c_str(), 1);
    unsetenv("TENURE_JIT_TOOLS");
    EXPECT_EQ(count_descriptors(), descriptors_);
    EXPECT_EQ(waitpid(-1, nullptr, WNOHANG), -1);
    EXPECT_TRUE(fs::is_empty(temporary_));
    fs::remove_all(temporary_);
  }

  static size_t count_descriptors() {
    return std::distance(fs::directory_iterator("/proc/self/fd"), {});
  }

  /// Every link is a new one, since each has a Jit of its own.
  static void link_from_eight_threads(int links_each) {
    const std::string bitcode = amd_bitcode();
    std::vector<std::jthread> threads(8);
    const uint64_t before = processes_started();
    for (std::jthread& thread : threads)
      thread = std::jthread([&] {
        for (int link = 0; link < links_each; ++link)
          EXPECT_EQ(error_of(Jit().loadable_image(bytes_in(bitcode), "gfx90a")), "(no error)");
      });
    threads.clear();
    EXPECT_EQ(processes_started() - before, 2 * 8 * links_each);
  }

  std::string temporary_ = "/tmp/tenure-jit-XXXXXX";
  const std::string path_ = env::text("PATH").value();
  const size_t descriptors_ = count_descriptors();
  Jit jit_;
};

TEST_F(JitTest, ReadsTheHeaderOfBitcode) {
  const std::string bitcode = amd_bitcode(R"("target-cpu"="gfx908" "target-features"="+dpp")");
  const Image image = Image::parse(bytes_in(bitcode)).value();
  EXPECT_EQ(image.format(), Image::Format::kBitcode);
  EXPECT_EQ(image.target(), Target::kAmd);
  EXPECT_EQ(image.architecture(), "gfx908");
  EXPECT_EQ(image.bitcode()->llvm_version, 16);
  EXPECT_EQ(image.bitcode()->features, "+dpp");
}

TEST_F(JitTest, DamagedBitcodeIsRefusedOrReadAsItStands) {
  const std::string whole = amd_bitcode();
  EXPECT_THAT(error_of(Image::parse(bytes_in(whole).first(60))), HasSubstr("truncated or damaged"));
  for (size_t size = 4; size < whole.size(); ++size)
    if (const auto header = BitcodeHeader::read(bytes_in(whole).first(size))) {
      EXPECT_EQ(header->triple, "amdgcn-amd-amdhsa");
    }
  for (size_t bit = 32; bit < whole.size() * 8; ++bit) {
    std::string damaged = whole;
    damaged[bit / 8] ^= 1 << bit % 8;
    if (const auto header = BitcodeHeader::read(bytes_in(damaged))) {
      EXPECT_FALSE(header->triple.empty());
    }
  }
}

TEST_F(JitTest, CompilesOnceForEachImageAndArchitecture) {
  const std::string bitcode = amd_bitcode();
  const uint64_t before = processes_started();
  std::vector<std::jthread> threads(8);
  for (size_t i = 0; i < threads.size(); ++i)
    threads[i] = std::jthread([&, copy = bitcode, processor = i % 2 ? "gfx908" : "gfx90a"] {
      const Image image =
          jit_.loadable_image(bytes_in(copy), fmt::format("{}:xnack-", processor)).value();
      EXPECT_EQ(image.architecture(), processor);
      EXPECT_NE(image.elf()->find_symbol("kernel.kd"), nullptr);
    });
  threads.clear();
  EXPECT_EQ(processes_started() - before, 2 * 2);
}

TEST_F(JitTest, GivesTheErrorOfTheTool) {
  const std::string bitcode = amd_bitcode("nounwind", "elsewhere");
  EXPECT_THAT(error_of(jit_.loadable_image(bytes_in(bitcode), "gfx90a")),
              testing::AllOf(HasSubstr("ld.lld-16 exited with status 1"),
                             HasSubstr("undefined hidden symbol: elsewhere")));
}

TEST_F(JitTest, NamesAMissingTool) {
  const std::string bitcode = amd_bitcode();
  setenv("PATH", temporary_.c_str(), 1);
  EXPECT_THAT(error_of(jit_.loadable_image(bytes_in(bitcode), "gfx90a")),
              HasSubstr("there is no llc of LLVM 16 in PATH"));
  setenv("TENURE_JIT_TOOLS", temporary_.c_str(), 1);
  EXPECT_THAT(error_of(jit_.loadable_image(bytes_in(bitcode), "gfx90a")),
              HasSubstr("which TENURE_JIT_TOOLS names"));
}

TEST_F(JitTest, TakesAPlainNameOnlyInTheRightVersion) {
  setenv("PATH", "/usr/lib/llvm-19/bin:/usr/lib/llvm-16/bin", 1);
  EXPECT_EQ(find_llvm_tool("llc", 16).value(), "/usr/lib/llvm-16/bin/llc");
  EXPECT_EQ(find_llvm_tool("ld.lld", 16).value(), "/usr/lib/llvm-16/bin/ld.lld");
}

TEST_F(JitTest, ReportsAChildThatCannotStartOrIsKilled) {
  EXPECT_THAT(error_of(run_filter({temporary_}, {})), HasSubstr("cannot run"));
  EXPECT_THAT(error_of(run_filter({"/bin/sh", "-c", "echo last words >&2; kill -9 $$"}, {})),
              HasSubstr("was killed by signal 9: last words"));
}

TEST_F(JitTest, WorksInAProgramThatIgnoresItsChildren) {
  std::signal(SIGCHLD, SIG_IGN);
  EXPECT_EQ(run_filter({"/bin/cat"}, bytes_in("text")).value_or("failed"), "text");
  EXPECT_THAT(error_of(run_filter({"/bin/sh", "-c", "echo part; echo error: x >&2; exit 1"}, {})),
              HasSubstr("failed: error: x"));
  std::signal(SIGCHLD, SIG_DFL);
}

TEST_F(JitTest, LinksFromEightThreadsLeaveNothing) { link_from_eight_threads(5); }

// It takes a minute, so it runs only with --gtest_also_run_disabled_tests.
TEST_F(JitTest, DISABLED_AThousandLinksLeaveNothing) { link_from_eight_threads(125); }

}  // namespace
}  // namespace tenure
