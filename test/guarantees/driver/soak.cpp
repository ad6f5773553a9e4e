// Long runs that must stay flat, and runs whose cost must grow no faster than their size.

#include <dirent.h>
#include <malloc.h>
#include <unistd.h>

#include <algorithm>
#include <cinttypes>
#include <cstdio>
#include <ctime>
#include <fstream>
#include <iterator>

#include "client.h"

namespace promise {
namespace {

/// A software GPU keeps each handle on the heap, so a leak of those shows there.
struct Usage {
  int64_t descriptors = 0;
  int64_t mappings = 0;
  int64_t resident_bytes = 0;
  int64_t heap_bytes = 0;
};

Usage measure(const char* when) {
  Usage usage;
  const struct mallinfo2 heap = mallinfo2();
  usage.heap_bytes = heap.uordblks + heap.hblkhd;

  DIR* descriptors = opendir("/proc/self/fd");
  EXPECT(descriptors);
  while (readdir(descriptors) != nullptr)
    ++usage.descriptors;
  closedir(descriptors);

  std::ifstream maps("/proc/self/maps");
  usage.mappings = std::count(std::istreambuf_iterator(maps), {}, '\n');
  int64_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  usage.resident_bytes = pages * getpagesize();

  std::printf("%s: %" PRId64 " descriptors, %" PRId64 " mappings, %" PRId64
              " KiB resident, %" PRId64 " KiB of heap\n",
              when, usage.descriptors, usage.mappings, usage.resident_bytes >> 10,
              usage.heap_bytes >> 10);
  return usage;
}

/// The first half of the cycles fills the pools.
template <class Cycle>
void expect_flat(int64_t cycles, Cycle cycle) {
  // Room for a thread that a software GPU starts late, and for its record of recent frees.
  constexpr Usage kSlack{.mappings = 8, .resident_bytes = 1 << 20, .heap_bytes = 384 << 10};
  int64_t done = 0;
  while (done < cycles / 2)
    cycle(done++);
  const Usage warm = measure("warm");
  while (done < cycles)
    cycle(done++);
  const Usage last = measure("last");
  std::fflush(stdout);
  EXPECT_EQ(last.descriptors, warm.descriptors);
  EXPECT(last.mappings <= warm.mappings + kSlack.mappings);
  EXPECT(last.resident_bytes <= warm.resident_bytes + kSlack.resident_bytes);
  EXPECT(last.heap_bytes <= warm.heap_bytes + kSlack.heap_bytes);
}

SCENARIO(regions) {
  start();
  void* const add = Image(0).kernel("add");
  expect_flat(count, [&](int64_t cycle) { run_region(0, add, 1 + cycle % 50, cycle); });
}

SCENARIO(reloads) {
  start();
  expect_flat(count, [](int64_t cycle) {
    const Image image(0);
    Queue queue(0);
    queue.launch(image.kernel("add_to_total"), {cycle});
    queue.wait();
    EXPECT_EQ(image.total(), 1000 + cycle);
    image.unload();
  });
}

/// Prints the processor time of `work`, on a device that is already open and warm.
template <class Work>
void print_cost(Work work) {
  start();
  run_region(0, Image(0).kernel("add"), 1, 1);
  const std::clock_t begun = std::clock();
  work();
  std::printf("%f\n", static_cast<double>(std::clock() - begun) / CLOCKS_PER_SEC);
}

SCENARIO(live_images) {
  print_cost([&] {
    std::vector<Image> images;
    while (std::ssize(images) < count)
      run_region(0, images.emplace_back(0).kernel("add"), 1, 1);
    for (const Image& image : images)
      image.unload();
  });
}

SCENARIO(live_kernels) {
  const std::string bytes = read_image("-" + std::to_string(count));
  print_cost([&] {
    const Image image(0, bytes);
    for (int64_t index = 0; index < count; ++index)
      Queue(0).launch(image.kernel(("numbered_" + std::to_string(1000 + index)).c_str()), {});
    image.unload();
  });
}

SCENARIO(live_allocations) {
  print_cost([&] {
    std::vector<int64_t*> allocations;
    for (int64_t index = 0; index < count; ++index)
      Queue(0).upload(allocations.emplace_back(allocate(0, 1 + index % 100)), {&count, 1});
    for (int64_t* allocation : allocations)
      release(0, allocation);
  });
}

}  // namespace
}  // namespace promise
