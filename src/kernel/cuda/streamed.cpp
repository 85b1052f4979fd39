// Pairs in host memory go through two pinned slots: while the device copies and summarises one, the
// thread reads into the other.
#include <algorithm>
#include <array>
#include <cstring>
#include <mutex>
#include <utility>
#include <vector>

#include "kernel/cuda/device.h"
#include "kernel/cuda/memory.h"

namespace repdiff::cuda {
namespace {

constexpr std::size_t kSideBytes = std::size_t{1} << 20;

struct Slot {
  Owned<CUstream_st> stream = new_stream();
  // A's elements, then B's.
  Owned<std::byte> staged = pinned_memory(2 * kSideBytes);
  Owned<std::byte> on_device = device_memory(2 * kSideBytes);
  Owned<Results> results = device_memory<Results>();
  Owned<Results> fetched = pinned_memory<Results>();
  // The launch in flight, if `blocks` is not 0.
  Launch launch{};
  unsigned blocks = 0;
  std::uint64_t first_position = 0;
};
using Slots = std::array<Slot, 2>;

// Allocating takes milliseconds, so slots are kept for reuse. They are never freed: at exit the
// runtime may be gone already.
class SlotPool {
 public:
  static SlotPool& instance() {
    static auto* const pool = new SlotPool;
    return *pool;
  }
  std::unique_ptr<Slots> take() {
    std::unique_lock lock(mutex_);
    if (idle_.empty()) {
      lock.unlock();
      return std::make_unique<Slots>();
    }
    std::unique_ptr<Slots> slots = std::move(idle_.back());
    idle_.pop_back();
    return slots;
  }
  void give_back(std::unique_ptr<Slots> slots) {
    const std::lock_guard lock(mutex_);
    idle_.push_back(std::move(slots));
  }

 private:
  std::mutex mutex_;
  std::vector<std::unique_ptr<Slots>> idle_;
};

class StreamedAccumulator final : public Accumulator {
 public:
  explicit StreamedAccumulator(const Pairing& pairing)
      : pairing_(pairing),
        size_a_(size_of(pairing.a.type)),
        size_b_(size_of(pairing.b.type)),
        capacity_(kSideBytes / std::max(size_a_, size_b_)) {}

  void add(const void* a, const void* b, std::size_t count) override {
    for (std::size_t done = 0; done < count;) {
      const std::size_t part = std::min(count - done, capacity_ - staged_);
      std::byte* into = (*slots_)[filling_].staged.get();
      std::memcpy(into + staged_ * size_a_, static_cast<const std::byte*>(a) + done * size_a_,
                  part * size_a_);
      std::memcpy(into + kSideBytes + staged_ * size_b_,
                  static_cast<const std::byte*>(b) + done * size_b_, part * size_b_);
      done += part;
      staged_ += part;
      if (staged_ == capacity_) send();
    }
  }

  Summary finish() override {
    if (staged_ > 0) send();
    for (Slot& slot : *slots_) collect(slot);
    SlotPool::instance().give_back(std::move(slots_));
    return std::move(summary_);
  }

 private:
  void send() {
    Slot& slot = (*slots_)[filling_];
    const auto upload = [&](std::size_t offset, std::size_t element_size) {
      check(cudaMemcpyAsync(slot.on_device.get() + offset, slot.staged.get() + offset,
                            staged_ * element_size, cudaMemcpyHostToDevice, slot.stream.get()),
            "copy to the device");
      return slot.on_device.get() + offset;
    };
    slot.launch = {upload(0, size_a_), upload(kSideBytes, size_b_),
                   static_cast<std::uint32_t>(staged_), pairing_};
    slot.blocks = grid_size(pairing_, staged_);
    slot.first_position = sent_;
    start(slot.launch, slot.blocks, slot.results.get(), *slot.fetched, slot.stream.get());
    sent_ += std::exchange(staged_, 0);
    filling_ = 1 - filling_;
    collect((*slots_)[filling_]);
  }

  void collect(Slot& slot) {
    if (slot.blocks == 0) return;
    check(cudaStreamSynchronize(slot.stream.get()), "run the kernel");
    merge_results(summary_, slot.launch, std::exchange(slot.blocks, 0), *slot.fetched,
                  slot.first_position);
  }

  const Pairing& pairing_;
  std::size_t size_a_;
  std::size_t size_b_;
  std::size_t capacity_;
  std::unique_ptr<Slots> slots_ = SlotPool::instance().take();
  std::size_t filling_ = 0;
  std::size_t staged_ = 0;
  std::uint64_t sent_ = 0;
  Summary summary_;
};

}  // namespace

std::unique_ptr<Accumulator> make_accumulator(const Pairing& pairing) {
  int driver = 0;
  check(cudaDriverGetVersion(&driver), "find a driver");
  if (driver == 0) throw Error("no NVIDIA driver is installed");
  return std::make_unique<StreamedAccumulator>(pairing);
}

}  // namespace repdiff::cuda
