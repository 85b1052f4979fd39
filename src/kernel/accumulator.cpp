#include "kernel/accumulator.h"

#include <array>
#include <string>

#include "kernel/cuda/device.h"
#include "kernel/kernel.h"
#include "kernel/wide.h"

namespace repdiff {
namespace {

class CpuAccumulator final : public Accumulator {
 public:
  explicit CpuAccumulator(const Pairing& pairing) : pairing_(pairing) {}

  void add(const void* a, const void* b, std::size_t count) override {
    accumulate(summary_, pairing_, a, b, count, summary_.count);
  }
  Summary finish() override { return std::move(summary_); }

 private:
  const Pairing& pairing_;
  Summary summary_;
};

// The differences cancel but for 2^-70, which reordering would lose. Two sums are 1 + 2^-30, whose
// square has a last bit that only a fused multiply-add would keep.
bool gets_known_answer(Device device) {
  constexpr std::array<double, 4> kA = {1 + 0x1p-30, 0x1p-70, 0, 0};
  constexpr std::array<double, 4> kB = {0, 0, 1 + 0x1p-30, 0};
  ExactSum squares;
  squares.add(Term{(std::int64_t{1} << 29) + 1, -28});
  squares.add(Term{1, -140});

  const Pairing pairing;
  const auto accumulator = make_accumulator(device, pairing);
  accumulator->add(kA.data(), kB.data(), kA.size());
  const Summary got = accumulator->finish();
  Summary on_cpu;
  accumulate(on_cpu, pairing, kA.data(), kB.data(), kA.size(), 0);
  return got.sums[kDiffs].quotient(1) == 0x1p-70 && got.sums[kSquaredSums] == squares &&
         got.sums == on_cpu.sums && got.histogram == on_cpu.histogram &&
         got.argmaxes[kGreatestDiff].position == on_cpu.argmaxes[kGreatestDiff].position;
}

}  // namespace

std::unique_ptr<Accumulator> make_accumulator(Device device, const Pairing& pairing) {
  if (device == Device::cuda && !is_wide(pairing.a) && !is_wide(pairing.b)) {
    return cuda::make_accumulator(pairing);
  }
  return std::make_unique<CpuAccumulator>(pairing);
}

void check_device(Device device) {
  if (device == Device::cpu) {
    if (gets_known_answer(device)) return;
    throw Error("this build's arithmetic is not exact; rebuild it without fast-math options");
  }
  try {
    if (!gets_known_answer(device)) throw Error("it does not get the CPU's answer to a known sum");
  } catch (const Error& error) {
    throw Error(std::string("no GPU is usable: ") + error.what());
  }
}

}  // namespace repdiff
