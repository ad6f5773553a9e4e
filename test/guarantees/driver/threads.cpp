// Sixteen threads map, launch, record events and load images, on several devices at once.

#include <atomic>
#include <thread>

#include "client.h"

namespace promise {
namespace {

constexpr int kThreads = 16;

/// A value that one thread has begun to put on a device, for any other to take.
struct Parcel {
  int device;
  int64_t* memory;
  void* sent;
  int64_t value;
};

std::atomic<Parcel*> mailbox = nullptr;

void unpack(Parcel* parcel) {
  if (parcel == nullptr)
    return;
  int64_t value = 0;
  Queue queue(parcel->device);
  queue.wait_for(parcel->sent);
  queue.download({&value, 1}, parcel->memory);
  release(parcel->device, parcel->memory);
  check(RTL(destroy_event)(parcel->device, parcel->sent));
  queue.poll_until_done();
  EXPECT_EQ(value, parcel->value);
  delete parcel;
}

void swap_parcels(int device, void* add, int64_t seed) {
  auto* parcel = new Parcel{device, allocate(device, 1), nullptr, seed + 7};
  check(RTL(create_event)(device, &parcel->sent));
  Queue queue(device);
  queue.upload(parcel->memory, {&seed, 1});
  queue.launch(add, {word_of(parcel->memory), 1, 7});
  queue.record(parcel->sent);
  unpack(mailbox.exchange(parcel));
  queue.wait();
}

/// More launches than a tiny queue holds, from an image that goes before they are done.
void use_own_image(int device) {
  constexpr int kLaunches = 20;
  int64_t* const heir = allocate(device, 1, TGT_ALLOC_HOST);
  *heir = 0;
  const Image image(device);
  image.bequeath_to(heir);
  void* const add_to_total = image.kernel("add_to_total");
  Queue queue(device);
  for (int launch = 0; launch < kLaunches; ++launch)
    queue.launch(add_to_total, {1});
  image.unload();
  queue.wait();
  EXPECT_EQ(*heir, 1000 + kLaunches);
  release(device, heir);
}

void copy_from_pinned_to_peer(int device, int peer, int64_t seed) {
  const Words sent(512, seed);
  Words received(sent.size());
  void* pinned = nullptr;
  check(RTL(data_lock)(peer, received.data(), received.size() * sizeof seed, &pinned));
  int64_t* const here = allocate(device, sent.size());
  int64_t* const there = allocate(peer, sent.size());
  Queue queue(device);
  queue.upload(here, sent);
  queue.copy(peer, there, here, sent.size());
  queue.wait();
  Queue peers_queue(peer);
  peers_queue.download(received, there);
  peers_queue.wait();
  EXPECT(received == sent);
  check(RTL(data_unlock)(peer, received.data()));
  release(device, here);
  release(peer, there);
}

void work(int thread, int64_t rounds) {
  // The threads also race to start the plugin, and to open each device.
  const int devices = start();
  EXPECT(devices >= 2);
  const int device = thread % devices;
  const Image image(device);
  for (int64_t round = 0; round < rounds; ++round) {
    const int64_t seed = round * kThreads + thread;
    void* const add = image.kernel("add");
    run_region(device, add, 1 + seed % 40, seed);
    swap_parcels(device, add, seed);
    if (seed % 3 == 0)
      use_own_image(device);
    if (seed % 3 == 1)
      copy_from_pinned_to_peer(device, (device + 1) % devices, seed);
  }
}

SCENARIO(threads) {
  {
    std::vector<std::jthread> threads;
    threads.reserve(kThreads);
    for (int thread = 0; thread < kThreads; ++thread)
      threads.emplace_back([=] {
        try {
          work(thread, count);
        } catch (const Refused& refused) {
          report(refused);
        }
      });
  }
  unpack(mailbox.exchange(nullptr));
}

}  // namespace
}  // namespace promise

/// The loader maps a new host image where another thread's lay, and ThreadSanitizer sees neither
/// that nor the loader's lock. So it takes two images' variables for one.
extern "C" [[gnu::visibility("default")]] const char* __tsan_default_suppressions() {
  return "race:promise::Image::bequeath_to";
}
