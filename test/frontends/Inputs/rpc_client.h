// A client for the RPC protocol of LLVM's libc, whose own GPU build no distribution ships.
// It has the form of LLVM 19, or of the version that RPC_PROTOCOL names. With -DUNANNOUNCED it has
// no symbol that a server looks for, and the program must fill `client` itself.
#pragma once

#include "gpu.h"

#ifndef RPC_PROTOCOL
#define RPC_PROTOCOL 19
#endif

enum { RPC_CALL_EXIT = 1, TO_STDOUT, TO_STDERR, TO_STREAM, LINE };
enum { RPC_CALL_OPEN = 8, RPC_CALL_MALLOC = 10, RPC_CALL_FREE, RPC_CALL_ABORT = 13 };
// The packed ones take arguments that are aligned to 4 bytes whatever their size.
enum { PRINT_TO_STDOUT = 21, PRINT_TO_STDERR, PRINT_TO_STREAM, PACKED = 3 };

struct header {
  u64 lanes;
#if RPC_PROTOCOL >= 20
  u32 opcode;
#else
  u16 opcode;
#endif
};

struct record {
  u32 port_count;
#if RPC_PROTOCOL >= 23
  struct doorbell* doorbell;
#endif
  volatile u32* inbox;
  volatile u32* outbox;
  volatile struct header* headers;
  volatile u64* packets;
  u32 locks[RPC_PROTOCOL >= 23 ? 512 : 128];
};

#define EXPORTED __attribute__((used, retain, weak, visibility("protected")))
#if RPC_PROTOCOL >= 20
#define client __llvm_rpc_client
#define TAG 0x63000000
#else
#define TAG 0
#endif
EXPORTED struct record client;
#if RPC_PROTOCOL < 20 && !defined(UNANNOUNCED)
EXPORTED struct record* __llvm_libc_rpc_client = &client;
#endif

// The lanes that are active when a port is opened make the call together.
struct port {
  u64 lanes;
  u32 index;
  int is_first_lane;
  volatile u64* packet;
};

static inline int is_ours(u32 index) { return client.inbox[index] == client.outbox[index]; }

static inline void unlock(u32 index) {
  __atomic_fetch_and(&client.locks[index / 32], ~(1U << index % 32), __ATOMIC_RELEASE);
}

static inline int try_to_take(u32 index) {
  const u32 bit = 1U << index % 32;
  if (__atomic_fetch_or(&client.locks[index / 32], bit, __ATOMIC_ACQUIRE) & bit)
    return 0;
  if (is_ours(index))
    return 1;
  unlock(index);
  return 0;
}

static inline struct port open_port(u32 opcode) {
  struct port port = {active_lanes()};
  port.is_first_lane = lane() == __builtin_ctzl(port.lanes);
  while (!from_first_lane(port.lanes, port.is_first_lane && try_to_take(port.index)))
    port.index = (port.index + 1) % client.port_count;
  if (port.is_first_lane) {
    client.headers[port.index].lanes = port.lanes;
    client.headers[port.index].opcode = TAG + opcode;
  }
  port.packet = client.packets + (port.index * LANES + lane()) * 8;
  return port;
}

static inline void hand_over(struct port port) {
  meet(port.lanes);
  if (port.is_first_lane)
    client.outbox[port.index] = !client.outbox[port.index];
  meet(port.lanes);
}

static inline void take_over(struct port port) {
  while (!from_first_lane(port.lanes, is_ours(port.index)))
    pause_briefly();
  meet(port.lanes);
}

static inline void close_port(struct port port) {
  meet(port.lanes);
  if (port.is_first_lane)
    unlock(port.index);
  meet(port.lanes);
}

static inline void send_word(struct port port, u64 word) {
  take_over(port);
  port.packet[0] = word;
  hand_over(port);
}

static inline u64 receive_word(struct port port) {
  take_over(port);
  return port.packet[0];
}

static inline u64 length_of(const char* text) {
  u64 length = 0;
  while (text[length])
    ++length;
  return length;
}

static inline void send_bytes(struct port port, const char* bytes, u64 left) {
  u32 used = 8;
  do {
    take_over(port);
    if (used != 0)
      port.packet[0] = left;
    for (; used < 64 && left != 0; --left)
      ((volatile char*)port.packet)[used++] = *bytes++;
    hand_over(port);
    used = 0;
  } while (in_any_lane(port.lanes, left != 0));
}

// Gives the bytes written. `stream` is for TO_STREAM alone.
static inline u64 rpc_write_to(u32 opcode, u64 stream, const char* text) {
  const struct port port = open_port(opcode);
  if (opcode == TO_STREAM)
    send_word(port, stream);
  send_bytes(port, text, length_of(text));
  const u64 written = receive_word(port);
  close_port(port);
  return written;
}

static inline u64 rpc_puts(const char* text) { return rpc_write_to(LINE, 0, text); }

// The server reads the format to learn how long the arguments are, and then asks for each string.
static inline int rpc_print_to(u32 opcode, u64 stream, const char* format, const void* arguments) {
  const struct port port = open_port(opcode);
  if (opcode == PRINT_TO_STREAM || opcode == PRINT_TO_STREAM + PACKED)
    send_word(port, stream);
  send_bytes(port, format, length_of(format) + 1);
  send_bytes(port, (const char*)arguments, receive_word(port));
  for (;;) {
    const int written = (int)receive_word(port);
    const char* const text = (const char*)port.packet[1];
    if (!in_any_lane(port.lanes, text != 0)) {
      close_port(port);
      return written;
    }
    send_bytes(port, text, text ? length_of(text) + 1 : 0);
  }
}

static inline void* rpc_malloc(u64 bytes) {
  const struct port port = open_port(RPC_CALL_MALLOC);
  send_word(port, bytes);
  void* block = (void*)receive_word(port);
  close_port(port);
  return block;
}

static inline void rpc_free(void* block) {
  const struct port port = open_port(RPC_CALL_FREE);
  send_word(port, (u64)block);
  close_port(port);
}

// For exit and abort.
static inline void rpc_end(u32 opcode, int status) {
  const struct port port = open_port(opcode);
  send_word(port, 0);
  receive_word(port);
  send_word(port, status);
  close_port(port);
  end_warp();
}
