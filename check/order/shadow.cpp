#include "check/order/shadow.h"

#include <algorithm>

namespace tenure::check {
namespace {

template <class Visit>
void for_each_array(std::vector<Layer>& layers, const Visit& visit) {
  for (Layer& layer : layers)
    for (Plane& plane : layer.planes)
      for (std::unique_ptr<Stamp[]>* const stamps : {&plane.firsts, &plane.seconds})
        if (*stamps)
          visit(*stamps);
}

}  // namespace

void Page::split_cells(int shift) {
  const int ratio = cell_shift_ - shift;
  cell_shift_ = shift;
  for_each_array(layers, [&](std::unique_ptr<Stamp[]>& stamps) {
    std::unique_ptr<Stamp[]> finer = make_stamps();
    for (size_t cell = 0; cell < cells(); ++cell)
      finer[cell] = stamps[cell >> ratio];
    stamps = std::move(finer);
  });
}

bool Page::find_layer(const LaunchPtr& launch) {
  const auto is_over = [](const Layer& layer) { return layer.latest->has_ended.load(); };
  auto found = std::ranges::find(layers, launch, &Layer::latest);
  if (found == layers.end())
    found = std::ranges::find_if(layers, [&](const Layer& layer) {
      return is_over(layer) && launch->follows(*layer.latest);
    });
  const bool is_full =
      found == layers.end() && layers.size() >= kMostLayers && is_over(layers.back());
  if (is_full)
    layers.pop_back();
  if (is_full || found == layers.end()) {
    stamp_logged_runs();
    found = layers.emplace(layers.end());
  }
  if (found->latest != launch) {
    found->latest = launch;
    found->is_stamped = false;
  }
  std::rotate(layers.begin(), found, found + 1);
  return !is_full;
}

void Page::clear(uint32_t offset, uint32_t bytes) {
  unmark_crowded();
  stamp_logged_runs();
  fit(offset, bytes);
  for_each_array(layers, [&](const std::unique_ptr<Stamp[]>& stamps) {
    std::fill_n(&stamps[offset >> cell_shift_], bytes >> cell_shift_, 0);
  });
}

bool Page::is_crowded(const Launch& launch, uint32_t offset, uint32_t bytes) const {
  if (crowded_launch_.load(std::memory_order_acquire) != launch.begin)
    return false;
  bool has_all = true;
  for_each_word(offset / 4, (offset + bytes + 3) / 4, [&](uint32_t index, uint64_t mask) {
    has_all &= (crowded_words_[index].load(std::memory_order_acquire) & mask) == mask;
  });
  // Another launch may have taken the bits over meanwhile.
  return has_all && crowded_launch_.load(std::memory_order_relaxed) == launch.begin;
}

void Page::mark_crowded(const Launch& launch, uint32_t offset, uint32_t bytes) {
  if (crowded_launch_.load(std::memory_order_relaxed) != launch.begin) {
    for (std::atomic<uint64_t>& word : crowded_words_)
      word.store(0, std::memory_order_relaxed);
    crowded_launch_.store(launch.begin, std::memory_order_release);
  }
  for_each_word((offset + 3) / 4, (offset + bytes) / 4, [&](uint32_t index, uint64_t mask) {
    std::atomic<uint64_t>& word = crowded_words_[index];
    word.store(word.load(std::memory_order_relaxed) | mask, std::memory_order_release);
  });
}

Shadow::~Shadow() {
  for (const std::atomic<Page*>& page : pages_)
    delete page.load();
}

Page& Shadow::add_page(size_t index) {
  auto page = std::make_unique<Page>();
  Page* found = nullptr;
  return pages_[index].compare_exchange_strong(found, page.get()) ? *page.release() : *found;
}

void Shadow::for_each_page(uint64_t offset, uint64_t bytes, const PageVisitor& visit) {
  const uint64_t end = offset + bytes;
  for (uint64_t start = offset / kPageBytes * kPageBytes; start < end; start += kPageBytes) {
    if (Page* const page = pages_[start / kPageBytes].load(std::memory_order_acquire)) {
      const std::lock_guard lock(page->lock);
      visit(*page, start, std::max(start, offset) - start,
            std::min<uint64_t>(end - start, kPageBytes));
    }
  }
}

void Shadow::clear(uint64_t offset, uint64_t bytes) {
  for_each_page(offset, bytes, [](Page& page, uint64_t, uint32_t begin, uint32_t end) {
    page.clear(begin, end - begin);
  });
  if (has_sequences) {
    const std::lock_guard lock(mutex);
    sequences.erase(sequences.lower_bound(offset), sequences.lower_bound(offset + bytes));
  }
}

Stamp Shadow::find_write(uint64_t offset) {
  Stamp latest = 0;
  for_each_page(offset, 1, [&](Page& page, uint64_t, uint32_t begin, uint32_t) {
    page.stamp_logged_runs();
    for (const Layer& layer : page.layers)
      for (const Use use : {Use::kWrite, Use::kAtomicWrite, Use::kTeamAtomicWrite})
        latest = std::max(latest, layer[use].at(begin >> page.cell_shift()).first);
  });
  return latest;
}

}  // namespace tenure::check
