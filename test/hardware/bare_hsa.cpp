// The measures, with the fewest calls of the HSA runtime that do the work. The first argument is
// the code object.

#include "hsa_device.h"
#include "measures.h"

namespace {

using measures::Arrays;

struct Gpu : HsaDevice {
  using HsaDevice::HsaDevice;

  class Lane {
   public:
    explicit Lane(Gpu& gpu) : gpu_(gpu), queue_(gpu) {}

    void empty() { run(empty_); }

    void map4(Arrays& arrays) {
      std::memcpy(staging_, &arrays, sizeof arrays);
      copy(arrays_, gpu_.gpu, staging_, gpu_.cpu, sizeof arrays.values[0], Arrays::kCount);
      run(map4_);
      copy(staging_, gpu_.cpu, arrays_, gpu_.gpu, sizeof arrays.values[0], Arrays::kCount);
      std::memcpy(&arrays, staging_, sizeof arrays);
    }

    void upload(char* to, char* from, size_t bytes, bool is_pinned) {
      is_pinned ? copy(to, gpu_.gpu, from, gpu_.cpu, bytes) : HSA(hsa_memory_copy(to, from, bytes));
    }
    void download(char* to, char* from, size_t bytes, bool is_pinned) {
      is_pinned ? copy(to, gpu_.cpu, from, gpu_.gpu, bytes) : HSA(hsa_memory_copy(to, from, bytes));
    }

   private:
    void run(uint64_t kernel) {
      hsa_signal_silent_store_relaxed(done_[0], 1);
      queue_.launch(kernel, arrays_, done_[0]);
      REQUIRE(completes(done_[0]));
    }

    // Without atomics on the bus an engine stores a signal's value, so copies cannot share one.
    void copy(char* to, hsa_agent_t to_agent, char* from, hsa_agent_t from_agent, size_t bytes,
              int count = 1) {
      for (int i = 0; i < count; ++i) {
        hsa_signal_silent_store_relaxed(done_[i], 1);
        HSA(hsa_amd_memory_async_copy(to + i * bytes, to_agent, from + i * bytes, from_agent, bytes,
                                      0, nullptr, done_[i]));
      }
      for (int i = 0; i < count; ++i)
        REQUIRE(completes(done_[i]));
    }

    Gpu& gpu_;
    Queue queue_;
    uint64_t empty_ = gpu_.kernel("empty");
    uint64_t map4_ = gpu_.kernel("map4");
    char* arrays_ = gpu_.allocate(sizeof(Arrays));
    char* staging_ = gpu_.allocate_pinned(sizeof(Arrays));
    hsa_signal_t done_[Arrays::kCount] = {new_signal(0), new_signal(0), new_signal(0),
                                          new_signal(0)};
  };
};

}  // namespace

int main(int argc, char** argv) {
  REQUIRE(argc == 4);
  Gpu gpu(argv[1]);
  return measures::run(gpu, argv + 2);
}
