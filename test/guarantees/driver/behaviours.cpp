// Scenarios that the tests in direct/ run. Each of those says what its scenario shows.

#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <thread>

#include "client.h"

namespace promise {
namespace {

constexpr size_t kMebibyteOfWords = (1 << 20) / sizeof(int64_t);

void say(const std::string& line) {
  std::puts(line.c_str());
  std::fflush(stdout);
}

/// Host memory that kernels reach through `on_device`, and that outlives the plugin.
struct Window {
  Window() { check(RTL(data_lock)(0, words, sizeof words, reinterpret_cast<void**>(&on_device))); }

  std::atomic<int64_t> words[2] = {};
  int64_t* on_device = nullptr;
};

/// Runs once the plugin has closed.
void (*last_handler)() = nullptr;
void after_closing(void (*handler)()) { last_handler = handler; }

/// A handler that a finaliser registers runs after those of later finalisers, such as the plugin's.
[[gnu::destructor]] void register_last_handler() {
  if (last_handler != nullptr)
    on_exit([](int, void*) { last_handler(); }, nullptr);
}

void launch_and_leave(void* kernel, std::initializer_list<int64_t> arguments) {
  // Never destroyed, so never waited for.
  static Queue& queue = *new Queue(0);
  queue.launch(kernel, arguments);
}

SCENARIO(only_open) {}

SCENARIO(count_devices) { say(std::to_string(start()) + " devices"); }

SCENARIO(exit_with_work_queued) {
  start();
  const std::string bytes = read_image();
  void* const pages =
      mmap(nullptr, bytes.size(), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  const Image image(
      0, {static_cast<char*>(std::memcpy(pages, bytes.data(), bytes.size())), bytes.size()});
  // As good as unmapped, and nothing else can take the address.
  EXPECT_EQ(mprotect(pages, bytes.size(), PROT_NONE), 0);

  static Window& heir = *new Window;
  image.bequeath_to(heir.on_device);
  for (int launch = 0; launch < 50; ++launch)
    launch_and_leave(image.kernel("add_to_total"), {1});
  after_closing([] { say("the destructor saw " + std::to_string(heir.words[0])); });
  std::exit(7);
}

SCENARIO(calls_after_closing) {
  start();
  static const Image image(0);
  static void* const add = image.kernel("add");
  static int64_t* const memory = allocate(0, 1);
  static void* event = nullptr;
  check(RTL(create_event)(0, &event));
  launch_and_leave(add, {word_of(memory), 1, 1});
  after_closing([] {
    check(RTL(sync_event)(0, event));
    check(RTL(destroy_event)(0, event));
    release(0, memory);
    image.unload();
    expect_refusal([] { run_region(0, add, 1, 1); });
    // Another thread is held for the exit timeout, and no longer.
    std::thread([] { expect_refusal([] { Image{0}; }); }).join();
  });
}

SCENARIO(exit_during_a_call) {
  start();
  static Window& flags = *new Window;
  void* const stall = Image(0).kernel("stall");
  run_region(0, Image(0).kernel("add"), 1, 1);
  std::thread([=] {
    Queue queue(0);
    queue.launch(stall, {word_of(flags.on_device)});
    queue.wait();
    pause();
  }).detach();
  while (flags.words[0] == 0)
    usleep(1000);
  // Time for the thread to begin its wait. The kernel ends after COUNT ms, or never.
  usleep(100'000);
  if (count != 0)
    std::thread([=] {
      usleep(count * 1000);
      flags.words[1] = 1;
    }).detach();
  std::exit(7);
}

SCENARIO(trapping_kernel) {
  start();
  const Image image(0);
  Words values(kMebibyteOfWords);
  int64_t* const memory = allocate(0, values.size());
  expect_refusal([&] {
    Queue queue(0);
    queue.launch(image.kernel("trap"), {});
    queue.launch(image.kernel("add"), {word_of(memory), 1, 1});
    queue.download(values, memory);
    queue.wait();
  });
}

SCENARIO(wrong_arguments) {
  start();
  const Image image(0);
  expect_refusal([&] { Queue(0).launch(image.kernel("add"), {0, 0}); });
  run_region(0, image.kernel("add"), 1, 1);
}

/// Allocates a mebibyte at a time until the device is full, and answers what it got.
std::vector<int64_t*> fill_device() {
  std::vector<int64_t*> blocks;
  expect_refusal([&] {
    while (blocks.size() < 1000)
      blocks.push_back(allocate(0, kMebibyteOfWords));
  });
  // That refusal is an ordinary answer, and this one an error.
  Words mapped(kMebibyteOfWords);
  expect_refusal([&] { allocate_for(0, mapped); });
  return blocks;
}

SCENARIO(full_device) {
  start();
  void* const add = Image(0).kernel("add");
  const std::vector<int64_t*> blocks = fill_device();
  for (int64_t* block : blocks)
    release(0, block);
  // Only an empty cache leaves room for this.
  release(0, allocate(0, blocks.size() * kMebibyteOfWords));
  run_region(0, add, 1, 1);
}

SCENARIO(load_on_a_full_device) {
  start();
  run_region(0, Image(0).kernel("add"), 1, 1);
  const std::vector<int64_t*> blocks = fill_device();
  std::vector<Image> images;
  expect_refusal([&] {
    while (images.size() < 100'000)
      images.emplace_back(0);
  });
  // It goes to the cache, which the next load must empty.
  release(0, blocks.back());
  run_region(0, Image(0).kernel("add"), 1, 1);
}

/// Holds COUNT blocks at once, twice over, so that the ledger tells how many the cache kept.
SCENARIO(allocate_twice) {
  start();
  for (int round = 0; round < 2; ++round) {
    std::vector<int64_t*> blocks;
    while (std::ssize(blocks) < count)
      blocks.push_back(allocate(0, kMebibyteOfWords));
    for (int64_t* block : blocks)
      release(0, block);
  }
}

SCENARIO(several_images) {
  start();
  std::vector<Image> images;
  for (int round = 1; round <= 4; ++round) {
    images.emplace_back(0);
    for (const Image& image : images)
      Queue(0).launch(image.kernel("add_to_total"), {1});
    if (round == 3) {
      images[1].unload();
      images.erase(images.begin() + 1);
    }
  }
  EXPECT_EQ(images[0].total(), 1004);
  EXPECT_EQ(images[1].total(), 1002);
  EXPECT_EQ(images[2].total(), 1001);
}

/// Forks COUNT times while other threads hold whatever locks the plugin has.
SCENARIO(fork_among_threads) {
  start();
  void* const add = Image(0).kernel("add");
  const auto churn = [&](const std::stop_token& stop) {
    for (int round = 0; !stop.stop_requested(); ++round) {
      run_region(0, add, 1, round);
      release(0, allocate(0, kMebibyteOfWords >> round % 8));
    }
  };
  const std::jthread first(churn);
  const std::jthread second(churn);

  for (int forks = 0; forks < count; ++forks) {
    const pid_t child = fork();
    if (child == 0) {
      alarm(60);
      if (is_host())
        run_region(0, add, 100, 1);
      else
        expect_refusal([&] { run_region(0, add, 100, 1); });
      std::exit(5);
    }
    int status = 0;
    EXPECT_EQ(waitpid(child, &status, 0), child);
    EXPECT_EQ(status, W_EXITCODE(5, 0));
  }
}

}  // namespace
}  // namespace promise
