#include "execute/measure.h"

#include <algorithm>
#include <deque>
#include <memory>
#include <mutex>

#include "execute/communicator.h"
#include "execute/held_tile.h"
#include "execute/profiles.h"
#include "plan/tiling.h"

namespace repdiff {
namespace {

class TextAccumulator final : public Accumulator {
 public:
  void add(const void* a, const void* b, std::size_t count) override {
    for (std::size_t i = 0; i < count; ++i) {
      if (static_cast<const std::string_view*>(a)[i] == static_cast<const std::string_view*>(b)[i])
        continue;
      ++summary_.differing;
      summary_.argmaxes[kGreatestDiff].offer(1, summary_.count + i);
    }
    summary_.count += count;
  }
  Summary finish() override { return std::move(summary_); }

 private:
  Summary summary_;
};

std::unique_ptr<Accumulator> accumulator_for(Device device, const Pairing& pairing) {
  if (pairing.a.type == DType::text) return std::make_unique<TextAccumulator>();
  return make_accumulator(device, pairing);
}

bool has_difference(const Summary& summary) { return !summary.same_bits || summary.differing > 0; }

// The index of the first pair of a block that differs, or else `count`.
std::size_t first_difference_in(const Pairing& pairing, const void* a, const void* b,
                                std::size_t count) {
  const auto differs_within = [&](std::size_t length) {
    const auto accumulator = accumulator_for(Device::cpu, pairing);
    accumulator->add(a, b, length);
    return has_difference(accumulator->finish());
  };
  if (!differs_within(count)) return count;
  std::size_t alike = 0;
  for (std::size_t unlike = count; unlike - alike > 1;) {
    const std::size_t middle = alike + (unlike - alike) / 2;
    (differs_within(middle) ? unlike : alike) = middle;
  }
  return alike;
}

void merge(Measured& total, const Measured& part) {
  total.summary.merge(part.summary);
  if (part.first_difference &&
      (!total.first_difference || part.first_difference < total.first_difference))
    total.first_difference = part.first_difference;
}

class KernelSink {
 public:
  KernelSink(std::span<const Operand> operands, std::span<const Probe> probes, Device device,
             std::optional<std::size_t> axis)
      : operands_(operands),
        probes_(probes),
        device_(device),
        axis_(axis),
        shape_(operands.front().variable.shape),
        totals_(probes.size()),
        slices_(probes.size()),
        profiles_(probes.size()) {
    for (std::size_t p = 0; p < probes.size(); ++p) {
      if (probes[p].wants_profiles)
        profiles_[p] = std::make_unique<ProfileCollector>(shape_, axis, probes[p].envelope);
      if (axis && probes[p].finish_slice)
        slices_[p] = std::make_unique<SliceCollector>(shape_, *axis, probes[p].finish_slice);
    }
  }

  void operator()(TileReader& reader, const Box& tile) {
    std::vector<Measured> parts = axis_ && are_interleaved(tile.count, *axis_)
                                      ? run_held_tile(reader, tile, *axis_)
                                      : run_tile(reader, tile);
    for (std::size_t p = 0; p < parts.size(); ++p) {
      if (may_hold_first_difference(p, parts[p].summary, tile))
        parts[p].first_difference = first_difference(reader, tile, p);
      const std::lock_guard lock(mutex_);
      merge(totals_[p], parts[p]);
    }
  }

  // Every process gets the totals, so that all go on alike.
  void merge_ranks(Communicator& communicator) {
    TileResults own{totals_, std::vector<SliceParts>(probes_.size())};
    for (std::size_t p = 0; p < probes_.size() && !communicator.is_root(); ++p) {
      if (slices_[p]) own.slices[p] = slices_[p]->take_parts();
      if (profiles_[p]) own.measured[p].profiles = profiles_[p]->take();
    }
    const auto take = [&](std::size_t /*rank*/, Payload& payload) {
      auto& other = std::get<TileResults>(payload);
      for (std::size_t p = 0; p < probes_.size(); ++p) {
        merge(totals_[p], other.measured.at(p));
        if (slices_[p]) slices_[p]->add(std::move(other.slices.at(p)));
        if (profiles_[p]) profiles_[p]->add(other.measured[p].profiles);
      }
    };
    const auto answer = [&] { return TileResults{totals_, {}}; };
    totals_ = std::get<TileResults>(communicator.exchange(std::move(own), take, answer)).measured;
    if (totals_.front().summary.count != element_count(shape_))
      throw Error("the ranks did not cut it into the same tiles");
  }

  std::vector<Measured> take() {
    for (std::size_t p = 0; p < probes_.size(); ++p) {
      if (slices_[p]) totals_[p].slices = slices_[p]->take();
      if (profiles_[p]) totals_[p].profiles = profiles_[p]->take();
    }
    return std::move(totals_);
  }

 private:
  // Here and below, `box` lies within one slice, if there are any.
  Pairing pairing_in(std::size_t p, const Box& box) const {
    const Probe& probe = probes_[p];
    Pairing pairing{operands_[probe.a].variable.encoding, operands_[probe.b].variable.encoding,
                    probe.config};
    if (axis_ && probe.envelope.size() > 1)
      pairing.config.limits.atol = probe.envelope[box.start[*axis_]].atol;
    return pairing;
  }

  // One probe at work on the pairs of one box.
  class Pass {
   public:
    Pass(const KernelSink& sink, std::size_t p, const Box& box)
        : sink_(sink), p_(p), box_(box), pairing_(sink.pairing_in(p, box)) {
      if (sink.profiles_[p]) profiles_.emplace(*sink.profiles_[p], pairing_, box);
    }

    void add(Blocks blocks, std::size_t count) {
      const Probe& probe = sink_.probes_[p_];
      accumulator_->add(blocks[probe.a], blocks[probe.b], count);
      if (profiles_) profiles_->add(blocks[probe.a], blocks[probe.b], count);
    }

    Summary finish() {
      if (profiles_) profiles_->finish();
      Summary summary = accumulator_->finish();
      summary.relocate([&](std::uint64_t nth) { return box_.position_in(sink_.shape_, nth); });
      if (sink_.axis_ && sink_.slices_[p_])
        sink_.slices_[p_]->add(box_.start[*sink_.axis_], summary);
      return summary;
    }

   private:
    const KernelSink& sink_;
    std::size_t p_;
    const Box& box_;
    // The two below refer to this.
    Pairing pairing_;
    std::unique_ptr<Accumulator> accumulator_ = accumulator_for(sink_.device_, pairing_);
    std::optional<ProfileCollector::Part> profiles_;
  };

  // Its slices, if it has several, come one after another.
  std::vector<Measured> run_tile(TileReader& reader, const Box& tile) const {
    std::vector<Measured> parts(probes_.size());
    std::vector<std::optional<Pass>> passes(probes_.size());
    std::vector<const void*> elements(operands_.size());
    Box slice = tile;
    if (axis_) slice.count[*axis_] = 1;
    const std::uint64_t each = element_count(slice.count);
    std::uint64_t done = 0;
    reader.read(tile, [&](Blocks blocks, std::size_t count) {
      for (std::size_t used = 0, length = 0; used < count; used += length) {
        length = std::min<std::uint64_t>(count - used, each - done % each);
        for (std::size_t i = 0; i < elements.size(); ++i)
          elements[i] = static_cast<const std::byte*>(blocks[i]) +
                        used * size_of(operands_[i].variable.encoding.type);
        const bool is_last = (done += length) % each == 0;
        for (std::size_t p = 0; p < passes.size(); ++p) {
          if (!passes[p]) passes[p].emplace(*this, p, slice);
          passes[p]->add(elements, length);
          if (!is_last) continue;
          parts[p].summary.merge(passes[p]->finish());
          passes[p].reset();
        }
        if (is_last && axis_) ++slice.start[*axis_];
      }
      return true;
    });
    return parts;
  }

  std::vector<Measured> run_held_tile(TileReader& reader, const Box& tile, std::size_t axis) const {
    std::deque<HeldTile> held;
    for (const Operand& operand : operands_)
      held.emplace_back(tile.count, size_of(operand.variable.encoding.type));
    reader.read(tile, [&](Blocks blocks, std::size_t count) {
      for (std::size_t i = 0; i < held.size(); ++i) held[i].append(blocks[i], count);
      return true;
    });
    std::vector<Measured> parts(probes_.size());
    std::vector<const void*> elements(held.size());
    Box slice = tile;
    slice.count[axis] = 1;
    for (std::uint64_t index = 0; index < tile.count[axis]; ++index, ++slice.start[axis]) {
      for (std::size_t i = 0; i < held.size(); ++i) elements[i] = held[i].slice(axis, index);
      for (std::size_t p = 0; p < probes_.size(); ++p) {
        Pass pass(*this, p, slice);
        pass.add(elements, element_count(slice.count));
        parts[p].summary.merge(pass.finish());
      }
    }
    return parts;
  }

  bool may_hold_first_difference(std::size_t p, const Summary& of_tile, const Box& tile) {
    if (!probes_[p].finds_first_difference || !has_difference(of_tile)) return false;
    const std::lock_guard lock(mutex_);
    const std::optional<std::uint64_t>& so_far = totals_[p].first_difference;
    return !so_far || tile.position_in(shape_, 0) < *so_far;
  }

  // Reads the tile again, which few need.
  std::uint64_t first_difference(TileReader& reader, const Box& tile, std::size_t p) const {
    std::uint64_t alike = 0;
    reader.read(tile, [&](Blocks blocks, std::size_t count) {
      const std::size_t first = first_difference_in(pairing_in(p, tile), blocks[probes_[p].a],
                                                    blocks[probes_[p].b], count);
      alike += first;
      return first == count;
    });
    return tile.position_in(shape_, alike);
  }

  std::span<const Operand> operands_;
  std::span<const Probe> probes_;
  Device device_;
  std::optional<std::size_t> axis_;
  const Shape& shape_;
  std::mutex mutex_;
  std::vector<Measured> totals_;
  std::vector<std::unique_ptr<SliceCollector>> slices_;
  std::vector<std::unique_ptr<ProfileCollector>> profiles_;
};

}  // namespace

std::vector<Measured> measure(std::span<const Operand> operands, std::span<const Probe> probes,
                              const Resources& resources, std::optional<std::size_t> axis,
                              Communicator* communicator) {
  KernelSink sink(operands, probes, resources.device, axis);
  for_each_tile(operands, std::ref(sink), resources, axis, communicator);
  if (communicator != nullptr) sink.merge_ranks(*communicator);
  return sink.take();
}

}  // namespace repdiff
