#include "tools/cc/cache.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "common/ownership/system.h"

namespace tenure::cc {

namespace fs = std::filesystem;

Result<fs::path> find_or_make(const fs::path& cache, std::string_view key,
                              const std::function<Status(const fs::path&)>& fill) {
  fs::path folder = cache / fmt::format("{:016x}", XXH64(key.data(), key.size(), 0));
  std::error_code ignored;
  if (fs::exists(folder, ignored))
    return folder;

  fs::create_directories(cache, ignored);
  const std::string lock_name = folder.string() + ".lock";
  const Result<Descriptor> lock =
      own_descriptor(open(lock_name.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
  if (!lock)
    return fail(lock.error(), "cannot write to the cache {} (TENURE_CACHE_DIR moves it)",
                cache.string());
  // The lock only saves work: on a file system that has none, the renaming below keeps order.
  flock(lock->get(), LOCK_EX);
  if (fs::exists(folder))
    return folder;

  std::string draft = folder.string() + ".XXXXXX";
  if (mkdtemp(draft.data()) == nullptr)
    return fail_with_errno("mkdtemp");
  fs::permissions(draft, fs::status(cache).permissions());
  const Status filled = fill(draft);
  std::error_code renaming;
  if (filled)
    fs::rename(draft, folder, renaming);
  fs::remove_all(draft, ignored);
  TENURE_TRY(filled);
  if (!fs::exists(folder))
    return fail("cannot make {}: {}", folder.string(), renaming.message());
  return folder;
}

}  // namespace tenure::cc
