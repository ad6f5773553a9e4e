/* What Tenure's plugins offer beyond __tgt_rtl_*. Fields are only ever added, at the end. */
#ifndef TENURE_EXTENSION_H
#define TENURE_EXTENSION_H

#include <tenure/plugin_abi.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { TENURE_EXTENSION_VERSION = 1 };

/* What the program calls an allocation. Either string may be null. */
typedef struct tenure_origin {
  const char* variable;
  const char* location; /* FILE:LINE */
} tenure_origin;

/* Asked about each allocation that is left when the plugin closes, from an exit handler. The
 * strings need last only until the next call. */
typedef tenure_origin (*tenure_describe_allocation)(int32_t device, const void* address);

typedef struct tenure_extension {
  uint32_t version;
  const char* name; /* "host", "cuda" or "amdgpu" */

  /* Why this thread's last call into the plugin failed, or said no. Valid until its next call. */
  const char* (*last_error)(void);

  /* Answers whether this device can run the image, which is bare: no offload binary wraps it. */
  int32_t (*device_accepts)(int32_t device, const tgt_image* image);

  /* Loads an image that clang `compiler_version` built, and runs its constructors. The image's
   * entries matter where they name indirect functions, or up to 17 constructors and destructors.
   * Nothing of `image` is read after the call. Look names up with __tgt_rtl_get_function and
   * _get_global. */
  int32_t (*load_image)(int32_t device, const tgt_image* image, int32_t compiler_version,
                        tgt_binary* binary);

  /* Runs the image's destructors, and unloads it once the work already queued is done. */
  int32_t (*unload_image)(tgt_binary binary);

  void (*set_allocation_describer)(tenure_describe_allocation describe);

  /* Starts the plugin. The result is opaque, and never null. */
  void* (*plugin)(void);
} tenure_extension;

/* Null if the plugin is older than `version`. Call it before any __tgt_rtl_* entry: they then
 * take the shapes of libomptarget 18, whatever the caller's name. It starts no driver. */
__attribute__((visibility("default"))) const tenure_extension* tenure_get_extension(
    uint32_t version);

#ifdef __cplusplus
}
#endif

#endif /* TENURE_EXTENSION_H */
