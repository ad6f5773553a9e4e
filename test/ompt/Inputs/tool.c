// An OMPT tool that prints what it hears, with names in place of addresses. TOOL chooses its
// callbacks: "plain", "emi", or "trace" for the records.

#define _GNU_SOURCE
#include <dlfcn.h>
#include <omp-tools.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "expect.h"

static ompt_id_t last_id = 1000;
static const char* const kEnds[] = {"", "begin", "end"};
static const char* const kOperations[] = {"",       "alloc",     "to",          "from",
                                          "delete", "associate", "disassociate"};

/// Addresses are numbered as they turn up, each allocation anew.
static const void* seen[256];
static int seen_count;
static int number_of(const void* address) {
  for (int index = seen_count; index-- > 0 && address != NULL;)
    if (seen[index] == address)
      return index + 1;
  return address != NULL ? (seen[seen_count++] = address, seen_count) : 0;
}

static const char* owner_of(const void* code) {
  Dl_info object;
  return dladdr(code, &object) != 0 && strstr(object.dli_fname, ".so") == NULL ? "program"
                                                                               : "elsewhere";
}

static ompt_id_t latest_target = UINT64_MAX;
static ompt_id_t latest_operation = UINT64_MAX;

static void on_target(ompt_target_t kind, ompt_scope_endpoint_t end, int device, ompt_data_t* task,
                      ompt_id_t id, const void* code) {
  EXPECT(task != NULL && (id == latest_target) == (end == ompt_scope_end));
  latest_target = id;
  printf("target %d %s on %d from %s\n", kind, kEnds[end], device, owner_of(code));
}

static void on_target_emi(ompt_target_t kind, ompt_scope_endpoint_t end, int device,
                          ompt_data_t* task, ompt_data_t* target_task, ompt_data_t* target,
                          const void* code) {
  EXPECT_EQ(target->value != 0, end == ompt_scope_end);
  if (end == ompt_scope_begin)
    target->value = ++last_id;
  on_target(kind, end, device, task, target->value, code);
}

static void on_data(ompt_id_t target, ompt_id_t id, ompt_target_data_op_t kind, void* from,
                    int from_device, void* to, int to_device, size_t bytes, const void* code) {
  EXPECT(id != latest_operation);
  latest_operation = id;
  const int source = number_of(from);
  if (kind == ompt_target_data_delete)
    seen[source - 1] = NULL, bytes = 0;
  printf("%s #%d on %d, #%d on %d, %zu bytes from %s\n", kOperations[kind], source, from_device,
         number_of(to), to_device, bytes, owner_of(code));
}

static void on_data_emi(ompt_scope_endpoint_t end, ompt_data_t* target_task, ompt_data_t* target,
                        ompt_id_t* id, ompt_target_data_op_t kind, void* from, int from_device,
                        void* to, int to_device, size_t bytes, const void* code) {
  if (end == ompt_scope_begin)
    *id = ++last_id;
  else
    on_data(target->value, *id, kind, from, from_device, to, to_device, bytes, code);
}

static void on_submit(ompt_id_t target, ompt_id_t id, unsigned teams) {
  EXPECT(target == latest_target && id != latest_operation);
  latest_operation = id;
  printf("submit %u teams\n", teams);
}

static void on_submit_emi(ompt_scope_endpoint_t end, ompt_data_t* target, ompt_id_t* id,
                          unsigned teams) {
  if (end == ompt_scope_begin)
    *id = ++last_id;
  else
    on_submit(target->value, *id, teams);
}

static void on_map(ompt_id_t target, unsigned count, void** host, void** device, size_t* bytes,
                   unsigned* flags, const void* code) {
  for (unsigned index = 0; index < count; ++index)
    printf("map #%d to #%d, %zu bytes, flags %u\n", number_of(host[index]),
           number_of(device[index]), bytes[index], flags[index]);
}

static void on_map_emi(ompt_data_t* target, unsigned count, void** host, void** device,
                       size_t* bytes, unsigned* flags, const void* code) {
  on_map(target->value, count, host, device, bytes, flags, code);
}

static ompt_device_t* traced;
static ompt_function_lookup_t device_lookup;
static ompt_device_time_t trace_start;
#define DEVICE(name) ((name##_t)device_lookup(#name))

static void give_buffer(int device, ompt_buffer_t** buffer, size_t* bytes) {
  *bytes = 3 * sizeof(ompt_record_ompt_t) + 1;
  *buffer = malloc(*bytes);
}

static void read_buffer(int device, ompt_buffer_t* buffer, size_t bytes,
                        ompt_buffer_cursor_t cursor, int is_owned) {
  const ompt_device_time_t now = DEVICE(ompt_get_device_time)(traced);
  do {
    EXPECT(DEVICE(ompt_get_record_type)(buffer, cursor) == ompt_record_ompt);
    const ompt_record_ompt_t* one = DEVICE(ompt_get_record_ompt)(buffer, cursor);
    const ompt_record_target_data_op_t* data = &one->record.target_data_op;
    const ompt_record_target_kernel_t* kernel = &one->record.target_kernel;
    EXPECT(trace_start <= one->time && one->time <= now);
    if (one->type == ompt_callback_target) {
      printf("record: target %d %s\n", one->record.target.kind, kEnds[one->record.target.endpoint]);
    } else if (one->type == ompt_callback_target_submit) {
      EXPECT(kernel->end_time > one->time && one->target_id != 0 && kernel->host_op_id != 0);
      printf("record: kernel, %u of %u teams\n", kernel->granted_num_teams,
             kernel->requested_num_teams);
    } else {
      EXPECT(one->type == ompt_callback_target_data_op && data->end_time >= one->time);
      printf("record: %s %zu bytes from %s\n", kOperations[data->optype], data->bytes,
             owner_of(data->codeptr_ra));
    }
  } while (DEVICE(ompt_advance_buffer_cursor)(traced, buffer, bytes, cursor, &cursor));
  EXPECT(is_owned);
  free(buffer);
}

static void on_initialize(int device, const char* type, ompt_device_t* handle,
                          ompt_function_lookup_t lookup, const char* text) {
  printf("device %d initialize\n", device);
  if (strcmp(getenv("TOOL"), "trace") != 0)
    return;
  traced = handle, device_lookup = lookup;
  trace_start = DEVICE(ompt_get_device_time)(handle);
  EXPECT(DEVICE(ompt_translate_time)(handle, trace_start + 1000000000) -
             DEVICE(ompt_translate_time)(handle, trace_start) >
         0.9);
  EXPECT(DEVICE(ompt_set_trace_ompt)(handle, 1, 0) == ompt_set_always);
  EXPECT(DEVICE(ompt_start_trace)(handle, give_buffer, read_buffer));
}

static void on_finalize(int device) { printf("device %d finalize\n", device); }
static void on_unload(int device, uint64_t image) { printf("device %d unload\n", device); }
static void on_load(int device, const char* file, int64_t offset, void* in_file, size_t bytes,
                    void* host, void* on_device, uint64_t image) {
  EXPECT(bytes > 4 && memcmp(host, "\177ELF", 4) == 0);
  printf("device %d load\n", device);
}

static int initialize(ompt_function_lookup_t lookup, int initial_device, ompt_data_t* data) {
  const ompt_set_callback_t set = (ompt_set_callback_t)lookup("ompt_set_callback");
#define SET(event, function) \
  set(ompt_callback_##event, (ompt_callback_t)(ompt_callback_##event##_t){function})
  SET(device_initialize, on_initialize), SET(device_finalize, on_finalize);
  SET(device_load, on_load), SET(device_unload, on_unload);
  if (strcmp(getenv("TOOL"), "plain") == 0) {
    SET(target, on_target), SET(target_data_op, on_data);
    SET(target_submit, on_submit), SET(target_map, on_map);
  } else if (strcmp(getenv("TOOL"), "emi") == 0) {
    SET(target_emi, on_target_emi), SET(target_data_op_emi, on_data_emi);
    SET(target_submit_emi, on_submit_emi), SET(target_map_emi, on_map_emi);
  }
  return 1;
}

static void finalize(ompt_data_t* data) { puts("tool finalize"); }

ompt_start_tool_result_t* ompt_start_tool(unsigned version, const char* runtime) {
  static ompt_start_tool_result_t result = {initialize, finalize};
  return &result;
}
