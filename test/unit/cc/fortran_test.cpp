#include <gmock/gmock.h>

#include "common/base/dialect.h"
#include "common/base/named_data.h"
#include "common/base/source_text.h"
#include "tools/fc/job.h"

namespace tenure::fc {
namespace {

using testing::ElementsAre;

TEST(FortranArguments, GoToTheCompilerThatKnowsThem) {
  const Words words{"-O2", "-J", "mod", "first.o", "a.F90", "-ffree-form", "-lm", "-o", "a"};
  const Arguments divided = Arguments::divide(words);
  EXPECT_THAT(divided.to_translate, ElementsAre("-O2", "-J", "mod", "-ffree-form"));
  const auto compile = [](const Arguments::Source&, const std::filesystem::path&) {
    return Status();
  };
  EXPECT_THAT(*divided.compile_each("/t", compile),
              ElementsAre("-O2", "first.o", "/t/0-a.o", "-lm", "-o", "a"));
}

TEST(FortranJobs, AreReadWithTheirQuotes) {
  const std::vector<Job> jobs = Job::parse("Target: x\n \"/a b/flang\" \"-DS=\\\"x\\\"\" \"\"\n");
  ASSERT_EQ(jobs.size(), 1);
  EXPECT_THAT(jobs[0].words, ElementsAre("/a b/flang", "-DS=\"x\"", ""));
}

TEST(FortranNames, AreFoundInEitherCompilersOrder) {
  EXPECT_EQ(expression_of(";/src/a.f90;mesh%volume;3;1;;"), "mesh%volume");
  EXPECT_EQ(expression_of(";/src/a.inc;mesh;3;1;;"), "mesh");
  EXPECT_EQ(expression_of(";s.f;a.c;3;1;;"), "s.f");
  EXPECT_EQ(variable_of("tiles(2)%heat(:,2:3)"), "tiles(2)%heat");
}

TEST(FortranNames, CountElementsByTheArraysOwnBounds) {
  const NamedData heat{"heat", true, false, 1000, 8, {{-1, 10, 8}, {1, 24, 80}}};
  EXPECT_EQ(heat.element_at(1000 + 23 * 80 + 16), "heat(1,24)");
  EXPECT_EQ(heat.element_at(992), "heat(8,0)");
  EXPECT_EQ(heat.section({1080, 1240}), "heat(:,2:3)");
  EXPECT_EQ(heat.section({1000, 1000 + 24 * 80}), "heat");
}

TEST(Advice, IsInTheProgramsDirectives) {
  const std::string advice = "put `#pragma omp target update to(a)`, or use map(tofrom: a)";
  EXPECT_EQ(Dialect{}.translate(advice), advice);
  EXPECT_EQ((Dialect{true, true}.translate(advice)),
            "put `!$acc update device(a)`, or use copy(a)");
}

}  // namespace
}  // namespace tenure::fc
