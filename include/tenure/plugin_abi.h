/* The interface through which libomptarget 14 to 18 calls a plugin.
 *
 * `device` counts within the plugin. An int32_t result is a status, 0 for success, unless the
 * comment calls it an answer: then nonzero is yes. Any thread may call any entry. */
#ifndef TENURE_PLUGIN_ABI_H
#define TENURE_PLUGIN_ABI_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { TGT_SUCCESS = 0, TGT_FAILURE = -1 };
enum { TGT_ALLOC_DEVICE, TGT_ALLOC_HOST, TGT_ALLOC_SHARED, TGT_ALLOC_DEFAULT };
enum {
  TGT_ENTRY_LINK = 1,
  TGT_ENTRY_CONSTRUCTOR = 2,
  TGT_ENTRY_DESTRUCTOR = 4,
  TGT_ENTRY_INDIRECT = 8
};
enum { TGT_REQUIRES_UNIFIED_SHARED_MEMORY = 8 };

/* A kernel (size 0) or a variable. clang does not align the section that holds them. */
typedef struct __attribute__((packed)) tgt_entry {
  void* address;
  const char* name;
  uint64_t size;
  int32_t flags;
  int32_t reserved;
} tgt_entry;

/* The bytes lie in the user's program or library, and may be only 8-byte aligned. */
typedef struct tgt_image {
  const void* begin;
  const void* end;
  const tgt_entry* entries_begin;
  const tgt_entry* entries_end;
} tgt_image;

/* What one program or library registers. */
typedef struct tgt_descriptor {
  int32_t image_count;
  const tgt_image* images;
  const tgt_entry* entries_begin;
  const tgt_entry* entries_end;
} tgt_descriptor;

/* The device's counterpart of each host entry, in the same order. The plugin owns it. */
typedef struct tgt_table {
  const tgt_entry* begin;
  const tgt_entry* end;
} tgt_table;

/* An image loaded on one device. */
typedef struct tgt_binary {
  uintptr_t handle;
} tgt_binary;

typedef struct tgt_image_info {
  const char* architecture;
} tgt_image_info;

typedef struct tgt_device_info {
  void* context;
  void* device;
} tgt_device_info;

/* The first field of the caller's record. Null while nothing is queued; a synchronous device
 * leaves it so. Otherwise it is the vendor's own stream handle, where the vendor has one. */
typedef struct tgt_async_info {
  void* queue;
} tgt_async_info;

/* A count of 0 or -1 leaves the choice to the plugin. */
typedef struct tgt_kernel_args {
  uint32_t version;
  uint32_t argument_count;
  void** base_pointers;
  void** pointers;
  int64_t* sizes;
  int64_t* types;
  void** names;
  void** mappers;
  uint64_t trip_count;
  uint64_t flags;
  uint32_t teams[3];
  uint32_t thread_limit[3];
  uint32_t dynamic_shared_bytes;
} tgt_kernel_args;

#pragma GCC visibility push(default)

int32_t __tgt_rtl_init_plugin(void);
int32_t __tgt_rtl_deinit_plugin(void);
int32_t __tgt_rtl_number_of_devices(void); /* a count */
int64_t __tgt_rtl_init_requires(int64_t flags);
int32_t __tgt_rtl_set_device_offset(int32_t first_device_number);
int32_t __tgt_rtl_init_device(int32_t device);
int32_t __tgt_rtl_deinit_device(int32_t device);
int32_t __tgt_rtl_use_auto_zero_copy(int32_t device); /* an answer */
void __tgt_rtl_set_info_flag(uint32_t mask);
void __tgt_rtl_print_device_info(int32_t device);

int32_t __tgt_rtl_supports_empty_images(void);                                   /* an answer */
int32_t __tgt_rtl_is_valid_binary(const tgt_image* image);                       /* an answer */
int32_t __tgt_rtl_is_valid_binary_info(const tgt_image*, const tgt_image_info*); /* an answer */
int32_t __tgt_rtl_register_lib(const tgt_descriptor* descriptor);
int32_t __tgt_rtl_unregister_lib(const tgt_descriptor* descriptor);
/* Up to 17 there is no `binary`, and the result is a tgt_table*, null for failure. From 18 the
 * result is a status. */
intptr_t __tgt_rtl_load_binary(int32_t device, const tgt_image* image, tgt_binary* binary);
int32_t __tgt_rtl_get_function(tgt_binary binary, const char* name, void** kernel);
int32_t __tgt_rtl_get_global(tgt_binary binary, uint64_t size, const char* name, void** address);

void* __tgt_rtl_data_alloc(int32_t device, int64_t size, void* host_address, int32_t kind);
/* From 16 callers add a kind. It names the freeing routine, not the allocation, so it is unread. */
int32_t __tgt_rtl_data_delete(int32_t device, void* address);
int32_t __tgt_rtl_data_lock(int32_t device, void* host_address, int64_t size, void** locked);
int32_t __tgt_rtl_data_unlock(int32_t device, void* host_address);
int32_t __tgt_rtl_data_notify_mapped(int32_t device, void* host_address, int64_t size);
int32_t __tgt_rtl_data_notify_unmapped(int32_t device, void* host_address);

int32_t __tgt_rtl_data_submit(int32_t device, void* to, const void* from, int64_t size);
int32_t __tgt_rtl_data_submit_async(int32_t device, void* to, const void* from, int64_t size,
                                    tgt_async_info* async);
int32_t __tgt_rtl_data_retrieve(int32_t device, void* to, const void* from, int64_t size);
int32_t __tgt_rtl_data_retrieve_async(int32_t device, void* to, const void* from, int64_t size,
                                      tgt_async_info* async);
int32_t __tgt_rtl_is_data_exchangable(int32_t from_device, int32_t to_device); /* an answer */
int32_t __tgt_rtl_data_exchange(int32_t from_device, const void* from, int32_t to_device, void* to,
                                int64_t size);
int32_t __tgt_rtl_data_exchange_async(int32_t from_device, const void* from, int32_t to_device,
                                      void* to, int64_t size, tgt_async_info* async);

/* Argument i of a kernel is arguments[i] + offsets[i]. 14 and 15 call the run_target entries. */
int32_t __tgt_rtl_launch_kernel(int32_t device, void* kernel, void* const* arguments,
                                const ptrdiff_t* offsets, const tgt_kernel_args* launch,
                                tgt_async_info* async);
int32_t __tgt_rtl_run_target_region(int32_t device, void* kernel, void* const* arguments,
                                    const ptrdiff_t* offsets, int32_t count);
int32_t __tgt_rtl_run_target_region_async(int32_t device, void* kernel, void* const* arguments,
                                          const ptrdiff_t* offsets, int32_t count,
                                          tgt_async_info* async);
int32_t __tgt_rtl_run_target_team_region(int32_t device, void* kernel, void* const* arguments,
                                         const ptrdiff_t* offsets, int32_t count, int32_t teams,
                                         int32_t thread_limit, uint64_t trip_count);
int32_t __tgt_rtl_run_target_team_region_async(int32_t device, void* kernel, void* const* arguments,
                                               const ptrdiff_t* offsets, int32_t count,
                                               int32_t teams, int32_t thread_limit,
                                               uint64_t trip_count, tgt_async_info* async);

/* Both set the queue to null once its work is done; only the first waits for that. */
int32_t __tgt_rtl_synchronize(int32_t device, tgt_async_info* async);
int32_t __tgt_rtl_query_async(int32_t device, tgt_async_info* async);

/* A synchronous device has nothing to order, and its events are null. */
int32_t __tgt_rtl_create_event(int32_t device, void** event);
int32_t __tgt_rtl_record_event(int32_t device, void* event, tgt_async_info* async);
int32_t __tgt_rtl_wait_event(int32_t device, void* event, tgt_async_info* async);
int32_t __tgt_rtl_sync_event(int32_t device, void* event);
int32_t __tgt_rtl_destroy_event(int32_t device, void* event);

/* Interop. Here alone, `device_number` is the OpenMP number. The plugin owns the record. */
int32_t __tgt_rtl_init_async_info(int32_t device_number, tgt_async_info** async);
int32_t __tgt_rtl_release_async_info(int32_t device_number, tgt_async_info* async);
int32_t __tgt_rtl_init_device_info(int32_t device_number, tgt_device_info* info,
                                   const char** error);

#pragma GCC visibility pop

#ifdef __cplusplus
}
static_assert(sizeof(tgt_entry) == 32 && sizeof(tgt_image) == 32 && sizeof(tgt_descriptor) == 32);
static_assert(sizeof(tgt_kernel_args) == 104 && offsetof(tgt_kernel_args, trip_count) == 56);
#endif

#endif /* TENURE_PLUGIN_ABI_H */
