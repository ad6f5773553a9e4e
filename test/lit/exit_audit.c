/* Preloaded into tests, this asks the kernel what is left after every other exit handler, and
 * appends the answer to $EXIT_AUDIT as a line of JSON. */
#define _GNU_SOURCE
#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

extern int __cxa_atexit(void (*handler)(void*), void* argument, void* library);

static int count_descriptors(void) {
  int count = 0;
  DIR* folder = opendir("/proc/self/fd");
  while (folder && readdir(folder))
    ++count;
  if (folder)
    closedir(folder);
  return count;
}

#ifdef __SANITIZE_THREAD__
/* To find names it maps parts of the images, and keeps them. Only the loader's are executable. */
static const char kImagePermissions[] = " r-xp ";
#else
static const char kImagePermissions[] = "";
#endif

static int count_in_smaps(const char* permissions, const char* text) {
  int count = 0;
  char line[4096];
  FILE* smaps = fopen("/proc/self/smaps", "r");
  while (smaps && fgets(line, sizeof line, smaps))
    count += strstr(line, permissions) && strstr(line, text);
  if (smaps)
    fclose(smaps);
  return count;
}

static int descriptors_at_start;
/* Not the handler's argument, which ThreadSanitizer drops. */
static const char* path;

static void audit(void* unused) {
  (void)unused;
  const int descriptors = count_descriptors() - descriptors_at_start;
  FILE* out = fopen(path, "a");
  if (!out)
    return;
  /* " hg" is the flag of a mapping that asked for huge pages. */
  fprintf(out, "{\"descriptors\": %d, \"image_mappings\": %d, \"huge_mappings\": %d}\n",
          descriptors > 0 ? descriptors : 0, count_in_smaps(kImagePermissions, "/memfd:tenure"),
          count_in_smaps("", " hg"));
  fclose(out);
}

/* Registered before the loader's own handler, and for no library, so it runs last. */
__attribute__((constructor)) static void start(void) {
  descriptors_at_start = count_descriptors();
  path = getenv("EXIT_AUDIT");
  if (path)
    __cxa_atexit(audit, NULL, NULL);
}
