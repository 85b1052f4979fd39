// Holds a real GPU to the CPU's summary, bit for bit. It uses no test framework, so that it builds
// on a host that has only CUDA and CMake. Without a usable GPU it exits with 77, for "skipped".
#include <algorithm>
#include <array>
#include <cstdio>
#include <cstring>

#include "kernel/cuda/device.h"
#include "kernel/cuda/memory.h"
#include "kernel/kernel.h"
#include "kernel/samples.h"
#include "kernel/wide.h"
#include "repdiff/cuda.h"

namespace repdiff::test {
namespace {

constexpr std::array kFloats = {DType::f16, DType::bf16, DType::f32, DType::f64};

class Score {
 public:
  void expect_same(const Summary& gpu, const Summary& cpu, const std::string& what) {
    const std::string difference = first_difference(gpu, cpu);
    expect(difference.empty(), what + ": " + difference + " differs");
  }
  void expect(bool holds, const std::string& otherwise) {
    ++(holds ? passed_ : failed_);
    if (!holds && failed_ <= 20) std::printf("FAILED %s\n", otherwise.c_str());
  }
  int report() const {
    std::printf("gpu: %d passed, %d failed\n", passed_, failed_);
    return failed_ == 0 ? 0 : 1;
  }

 private:
  int passed_ = 0;
  int failed_ = 0;
};

void transfer(void* to, const void* from, std::size_t bytes) {
  cuda::check(cudaMemcpy(to, from, bytes, cudaMemcpyDefault), "copy");
}

Summary on_cpu(const Case& input, std::size_t count, std::uint64_t first_position = 0) {
  Summary summary;
  accumulate(summary, input.pairing(), input.a.at(0), input.b.at(0), count, first_position);
  return summary;
}

void check_case(Score& score, const Case& input, std::size_t skew) {
  if (is_wide(input.a.encoding) || is_wide(input.b.encoding)) return;
  const Summary expected = on_cpu(input, input.count);
  const Pairing pairing = input.pairing();
  const auto a = cuda::device_memory(input.a.bytes.size() + 64);
  const auto b = cuda::device_memory(input.b.bytes.size() + 64);
  std::byte* skewed_a = a.get() + skew * size_of(pairing.a.type);
  transfer(skewed_a, input.a.at(0), input.a.bytes.size());
  transfer(b.get(), input.b.at(0), input.b.bytes.size());
  const std::string what = input.description + ", " + std::to_string(input.count) + " pairs";
  for (const unsigned blocks : {0U, 1U, 7U, cuda::kMaxBlocks}) {
    score.expect_same(
        cuda::summarise_resident(pairing, skewed_a, b.get(), input.count, nullptr, blocks),
        expected, what + ", " + std::to_string(blocks) + " blocks");
  }
  const auto streamed = make_accumulator(Device::cuda, pairing);
  for (std::size_t done = 0; done < input.count; done += 10007) {
    streamed->add(input.a.at(done), input.b.at(done),
                  std::min<std::size_t>(10007, input.count - done));
  }
  score.expect_same(streamed->finish(), expected, what + ", streamed");
}

void check_random_cases(Score& score) {
  for (std::uint64_t seed = 0; seed < 3000; ++seed) {
    const std::size_t count = awkward_length(~seed) * (seed % 31 == 0 ? 333 : 1);
    check_case(
        score,
        seed % 2 == 0 ? mixed_case(count, seed) : float_case(kFloats.at(seed / 2 % 4), count, seed),
        seed % 5 == 0 ? 1 : 0);
  }
}

// Terms just under a window's bound, as many as a thread may ever take.
void check_full_windows(Score& score) {
  Case input = float_case(DType::f64, 0, 1);
  input.count = cuda::launch_capacity(1) + 1000;
  for (auto [side, value] :
       {std::pair(&input.a, 0x1.fffffffffffffp2), std::pair(&input.b, -0x1p-20)}) {
    std::vector<double> values(input.count, value);
    std::fill_n(values.begin(), 4 * cuda::kThreads, value / 8);
    side->bytes.resize(input.count * sizeof value);
    std::memcpy(side->bytes.data(), values.data(), side->bytes.size());
  }
  check_case(score, input, 0);
}

// One pattern over and over, then a shorter and different end.
void check_beyond_32_bits(Score& score, DType type) {
  constexpr std::size_t kPeriod = 3'000'017;
  constexpr std::uint64_t kRepeats = (std::uint64_t{1} << 32) / kPeriod + 1;
  // The first seed that gives differences but no mismatch, so that the end has the first one.
  std::uint64_t seed = 0;
  const auto suits = [](const Summary& s) {
    return s.differing > s.count / 2 && s.compared == s.count;
  };
  while (!suits(on_cpu(float_case(type, 50'000, seed), 50'000))) ++seed;
  const Case body = float_case(type, kPeriod, seed);
  Case end = float_case(type, 100'003, seed);
  std::fill_n(end.b.bytes.end() - 8, 8, std::byte{0xff});
  const std::uint64_t count = kRepeats * kPeriod + end.count;
  const std::size_t bytes = count * size_of(type);
  std::size_t available = 0;
  std::size_t total = 0;
  cuda::check(cudaMemGetInfo(&available, &total), "query its memory");
  if (available / 21 * 10 < bytes) {
    std::printf("skipped: 2^32 %s pairs need %zu GB\n", name_of(type).data(),
                2 * bytes / 1'000'000'000);
    return;
  }
  const auto fill = [&](const Side& pattern, const Side& last) {
    auto memory = cuda::device_memory(bytes);
    const std::size_t period = pattern.bytes.size();
    transfer(memory.get(), pattern.at(0), period);
    for (std::uint64_t i = 1; i < kRepeats; ++i)
      transfer(memory.get() + i * period, memory.get(), period);
    transfer(memory.get() + kRepeats * period, last.at(0), last.bytes.size());
    return memory;
  };
  const auto a = fill(body.a, end.a);
  const auto b = fill(body.b, end.b);
  Summary expected = on_cpu(end, end.count, kRepeats * kPeriod);
  Summary period = on_cpu(body, kPeriod);
  for (std::uint64_t i = 0; i < kRepeats; ++i) {
    expected.merge(period);
    period.relocate([](std::uint64_t position) { return position + kPeriod; });
  }
  score.expect(std::ranges::any_of(expected.argmaxes,
                                   [](const Argmax& argmax) { return argmax.position >> 32 != 0; }),
               "no record lies beyond 2^32");
  score.expect_same(cuda::summarise_resident(body.pairing(), a.get(), b.get(), count, nullptr),
                    expected, std::to_string(count) + " pairs of " + body.description);
  std::printf("checked %llu %s pairs\n", static_cast<unsigned long long>(count),
              name_of(type).data());
}

void check_interface(Score& score) {
  const std::array<float, 3> a = {1, 2, 3};
  const std::array<float, 3> b = {1, 2.5, 3};
  const auto on_device = cuda::device_memory<float>(6);
  const auto stream = cuda::new_stream();
  transfer(on_device.get(), a.data(), sizeof a);
  transfer(on_device.get() + 3, b.data(), sizeof b);
  // An error that the caller has not collected is neither ours to report nor ours to clear.
  const cudaError_t stale = cudaSetDevice(-1);
  const Judgement judgement =
      compare_on_device({on_device.get(), 3}, {on_device.get() + 3, 3}, stream.get(), {}, 10)
          .judge();
  score.expect(!judgement.passed() && judgement.evidence->position == 11 &&
                   judgement.evidence->b.number == 2.5,
               "compare_on_device missed the difference");
  score.expect(cudaGetLastError() == stale, "compare_on_device lost the caller's error");
}

}  // namespace
}  // namespace repdiff::test

int main() try {
  using namespace repdiff;
  int devices = 0;
  if (const cudaError_t status = cudaGetDeviceCount(&devices); status != cudaSuccess) {
    std::printf("skipped: no GPU: %s\n", cudaGetErrorString(status));
    return 77;
  }
  check_device(Device::cuda);
  test::Score score;
  test::check_interface(score);
  test::check_random_cases(score);
  test::check_full_windows(score);
  for (const DType type : {DType::f16, DType::f32}) test::check_beyond_32_bits(score, type);
  return score.report();
} catch (const std::exception& error) {
  std::printf("FAILED: %s\n", error.what());
  return 1;
}
