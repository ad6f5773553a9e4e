// Tours that between them reach every driver function that a plugin calls, for the fault sweep.
// They are short, since a sweep's cost is the square of their length.

#include <algorithm>
#include <numeric>

#include "client.h"

namespace promise {
namespace {

/// Past every size at which a plugin changes its way of copying small buffers.
constexpr size_t kManyWords = 5000;
/// Past the 4 MiB at which the AMDGPU plugin leaves a fill to the driver.
constexpr size_t kWordsForDriversFill = 600'000;

/// A failure must leave the plugin fit to be called, so the tour goes on after one.
template <class... Step>
void take_steps(Step... steps) {
  const auto take = [](auto step) {
    try {
      step();
    } catch (const Refused& refused) {
      report(refused);
    }
  };
  (take(steps), ...);
}

Words counting(size_t words) {
  Words values(words);
  std::iota(values.begin(), values.end(), 1);
  return values;
}

void copy_through(int device, int other_device, size_t words) {
  const Words sent = counting(words);
  Words received(words);
  // No is a right answer too, and the copy works all the same.
  RTL(is_data_exchangable)(device, other_device);
  int64_t* const here = allocate(device, words);
  int64_t* const there = allocate(other_device, words);
  Queue queue(device);
  queue.upload(here, sent);
  queue.copy(other_device, there, here, words);
  queue.wait();
  Queue other_queue(other_device);
  other_queue.download(received, there);
  other_queue.poll_until_done();
  EXPECT(received == sent);
  release(device, here);
  release(other_device, there);
}

void copy_variable_to_peer(const Image& image) {
  int64_t total = 0;
  int64_t* const there = allocate(1, 1);
  check(RTL(data_exchange)(0, image.variable("total"), 1, there, sizeof total));
  check(RTL(data_retrieve)(1, &total, there, sizeof total));
  EXPECT_EQ(total, image.total());
  release(1, there);
}

void use_shared_memory(void* add, int32_t kind) {
  int64_t* const value = allocate(0, 1, kind);
  *value = 40;
  Queue queue(0);
  queue.launch(add, {word_of(value), 1, 2});
  queue.wait();
  EXPECT_EQ(*value, 42);
  release(0, value);
}

void use_pinned_memory(void* add) {
  // It stays pinned if a call fails.
  static int64_t values[2] = {40, 0};
  void* pinned = nullptr;
  check(RTL(data_lock)(0, values, sizeof values, &pinned));
  int64_t* const memory = allocate(0, 1);
  Queue queue(0);
  queue.launch(add, {word_of(pinned), 1, 2});
  queue.wait();
  queue.upload(memory, {&values[0], 1});
  queue.download({&values[1], 1}, memory);
  queue.wait();
  EXPECT_EQ(values[1], 42);
  release(0, memory);
  check(RTL(data_unlock)(0, values));
}

/// The memory and the image go while a kernel that uses them is queued.
void release_early(void* add) {
  const Image image(0);
  int64_t* const memory = allocate(0, 1);
  Queue queue(0);
  queue.launch(add, {word_of(memory), 1, 1});
  queue.launch(image.kernel("add_to_total"), {1});
  release(0, memory);
  image.unload();
  queue.wait();
}

/// What only the device layer offers, to front ends.
template <class Work>
void with_device_layer(Work work) {
  const tenure::Plugin::Visit visit(plugin_interface().start());
  work(*take(visit->device(0)));
}

void fill(tenure::Device& device, size_t words, size_t pattern_bytes) {
  const int32_t pattern = 0x05050505;
  int64_t last = 0;
  const tenure::Buffer memory = take(device.allocate_buffer(words * sizeof last));
  take(device.run_and_wait([&](tenure::Stream& stream) {
    return stream.fill({memory.address(), words * sizeof last},
                       tenure::bytes_of(pattern).first(pattern_bytes));
  }));
  take(device.download_and_wait(std::as_writable_bytes(std::span(&last, 1)),
                                memory.address() + (words - 1) * sizeof last));
  EXPECT_EQ(last, 0x0505050505050505);
}

void order_two_streams(tenure::Device& device) {
  const Words sent = counting(kManyWords);
  Words received(kManyWords);
  const tenure::Buffer memory = take(device.allocate_buffer(kManyWords * sizeof(int64_t)));
  tenure::Event& event = *take(device.acquire_event());
  take(device.run_and_wait([&](tenure::Stream& first) -> tenure::Status {
    TENURE_TRY(first.upload(memory.address(), std::as_bytes(std::span(sent))));
    TENURE_TRY(first.record(event));
    return device.run_and_wait([&](tenure::Stream& second) -> tenure::Status {
      TENURE_TRY(second.wait(event));
      TENURE_TRY(second.download(std::as_writable_bytes(std::span(received)), memory.address()));
      return device.synchronize(event);
    });
  }));
  EXPECT(received == sent);
  device.release(event);
}

SCENARIO(tour_kernels) {
  start();
  const Image image(0);
  void* const add = image.kernel("add");
  take_steps([&] { run_region(0, add, 3, 1); }, [&] { release_early(add); },
             [&] {
               Queue queue(0);
               queue.launch(image.kernel("add_to_total"), {5}, /*shared_bytes=*/60 << 10);
               queue.wait();
               EXPECT_EQ(image.total(), 1005);
             },
             [&] { use_shared_memory(add, TGT_ALLOC_HOST); },
             [&] { use_shared_memory(add, TGT_ALLOC_SHARED); }, [&] { use_pinned_memory(add); },
             [&] { copy_variable_to_peer(image); });
}

SCENARIO(tour_copies) {
  EXPECT(start() >= 2);
  take_steps([] { copy_through(0, 0, 2); }, [] { copy_through(0, 1, kManyWords); },
             [] { with_device_layer(order_two_streams); },
             [] {
               with_device_layer([](tenure::Device& device) {
                 fill(device, 2, 1);
                 fill(device, 2, 2);
                 fill(device, kWordsForDriversFill, 4);
               });
             });
}

/// For what a setting adds to every region.
SCENARIO(tour_one_region) {
  start();
  const Image image(0);
  run_region(0, image.kernel("add"), 3, 1);
}

SCENARIO(tours) {
  tour_kernels(count);
  tour_copies(count);
}

}  // namespace
}  // namespace promise
