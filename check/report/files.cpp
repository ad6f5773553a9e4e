#include "check/report/files.h"

#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>
#include <utility>

#include "check/report/formats.h"

namespace tenure {

Status rewrite_file(const std::string& path,
                    const std::function<Result<std::string>(std::string)>& change) {
  const auto failure = [&] { return fail("cannot write {}: {}", path, std::strerror(errno)); };
  const std::unique_ptr<FILE, int (*)(FILE*)> file(std::fopen(path.c_str(), "a+e"), std::fclose);
  struct stat status = {};
  if (!file)
    return failure();
  const int descriptor = fileno(file.get());
  flock(descriptor, LOCK_EX);
  fstat(descriptor, &status);

  std::string text(S_ISREG(status.st_mode) ? status.st_size : 0, '\0');
  text.resize(std::fread(text.data(), 1, text.size(), file.get()));
  const bool had_text = !text.empty();
  text = TENURE_TRY(change(std::move(text)));
  if ((had_text && ftruncate(descriptor, 0) != 0) ||
      std::cmp_not_equal(write(descriptor, text.data(), text.size()), text.size()))
    return failure();
  return {};
}

Status add_findings(const std::string& path, FindingFormat format, const Tally& tally,
                    const std::string& program) {
  return rewrite_file(path, [&](const std::string& text) -> Result<std::string> {
    try {
      return format == FindingFormat::kSarif ? merge_sarif(text, tally, program)
                                             : merge_json_lines(text, tally);
    } catch (const Json::exception&) {
      return fail("cannot add to {}: it holds something other than findings", path);
    }
  });
}

}  // namespace tenure
