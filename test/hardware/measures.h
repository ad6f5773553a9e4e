#pragma once

// The measures of scripts/hardware-check, the same for OpenMP and for each bare driver:
//
//   PROGRAM MILLISECONDS MOST_BYTES
//
// Each line is a measure's name and its time in nanoseconds: the best of three rounds, each of
// about MILLISECONDS. With MOST_BYTES of 0, it measures only regions.

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <string>
#include <thread>
#include <vector>

#define REQUIRE(condition) measures::require(condition, #condition)

namespace measures {

inline void require(bool condition, const char* text) {
  if (!condition) {
    std::fprintf(stderr, "not so: %s\n", text);
    std::_Exit(1);
  }
}

/// What `map4` sends and fetches. Its kernel adds one to the first element of each array.
struct Arrays {
  static constexpr int kCount = 4;
  long values[kCount][16];
};

/// `repeat(n)` does the work n times.
inline void report(const std::string& name, double budget,
                   const std::function<void(long)>& repeat) {
  const auto time = [&](long count) {
    const auto start = std::chrono::steady_clock::now();
    repeat(count);
    return std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start)
               .count() /
           static_cast<double>(count);
  };
  time(1);
  const long count = std::clamp(static_cast<long>(budget / time(2)), 1L, 100'000L);
  std::printf("%s %.0f\n", name.c_str(), std::min({time(count), time(count), time(count)}));
  std::fflush(stdout);
}

template <class Lane>
void repeat_map4(Lane& lane, long count) {
  Arrays arrays{};
  for (long i = 0; i < count; ++i)
    lane.map4(arrays);
  for (const auto& array : arrays.values)
    REQUIRE(array[0] == count);
}

template <class Gpu>
void report_transfers(Gpu& gpu, double budget, size_t most_bytes) {
  typename Gpu::Lane lane(gpu);
  char* const device = gpu.allocate(most_bytes);
  std::vector<char> pageable(most_bytes);
  for (char* const host : {pageable.data(), gpu.allocate_pinned(most_bytes)}) {
    const bool is_pinned = host != pageable.data();
    for (size_t bytes = 4096; bytes <= most_bytes; bytes *= 8) {
      const std::string name =
          (is_pinned ? "-pinned-" : "-pageable-") + std::to_string(bytes >> 10) + "K";
      const char mark = static_cast<char>(1 + is_pinned + bytes % 101);
      std::memset(host, mark, bytes);
      report("to" + name, budget, [&](long count) {
        while (count-- != 0)
          lane.upload(device, host, bytes, is_pinned);
      });
      std::memset(host, 0, bytes);
      report("from" + name, budget, [&](long count) {
        while (count-- != 0)
          lane.download(host, device, bytes, is_pinned);
      });
      REQUIRE(host[0] == mark && std::memcmp(host, host + 1, bytes - 1) == 0);
    }
  }
}

/// A Gpu allocates, and each thread works through a Gpu::Lane of its own.
template <class Gpu>
int run(Gpu& gpu, char** arguments) {
  constexpr int kThreads = 8;
  const double budget = std::strtod(arguments[0], nullptr) * 1e6;
  std::vector<typename Gpu::Lane> lanes;
  lanes.reserve(kThreads);
  lanes.emplace_back(gpu);

  report("empty", budget, [&](long count) {
    while (count-- != 0)
      lanes[0].empty();
  });
  report("map4", budget, [&](long count) { repeat_map4(lanes[0], count); });

  while (lanes.size() < kThreads)
    lanes.emplace_back(gpu);
  constexpr long kRegionsEach = 10;
  report("80-map4-on-8-threads", budget * 10, [&](long count) {
    std::vector<std::thread> threads;
    threads.reserve(kThreads);
    for (auto& lane : lanes)
      threads.emplace_back([&lane, count] { repeat_map4(lane, count * kRegionsEach); });
    for (std::thread& thread : threads)
      thread.join();
  });

  if (const size_t most_bytes = std::strtoull(arguments[1], nullptr, 10))
    report_transfers(gpu, budget, most_bytes);
  return 0;
}

}  // namespace measures
