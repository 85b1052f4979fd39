#include "execute/profiles.h"

#include <algorithm>
#include <array>

#include "kernel/kernel.h"
#include "kernel/scalar.h"
#include "kernel/simd/simd.h"

namespace repdiff {
namespace {

void raise_to(Maxima& all, const Maxima& more) {
  all = {std::max(all.magnitude, more.magnitude), std::max(all.diff, more.diff)};
}

// The shortest run of values that is worth a call of its own.
constexpr std::uint64_t kShortestRun = 32;
constexpr std::uint64_t kLongRun = 1024;

// Following the rows and columns of a large grid would double the work, and levels lie along other
// axes. But a last axis that is shorter than the one before is no grid's.
void drop_horizontal(Profiles& profiles, const Shape& shape) {
  constexpr std::uint64_t kLarge = 1 << 16;
  const std::size_t rank = shape.size();
  if (element_count(shape) < kLarge || rank < 3 || profiles.size() < 3 ||
      shape[rank - 1] < shape[rank - 2])
    return;
  // Planes that are long and thin hold the levels of an unstructured grid.
  const std::size_t first = shape[rank - 1] > 16 * shape[rank - 2] ? rank - 1 : rank - 2;
  std::erase_if(profiles, [&](const Profile& profile) { return profile.axis >= first; });
}

bool has_limits_along(std::span<const Bounds> envelope, std::uint64_t axis) {
  return std::ranges::any_of(envelope, [&](const Bounds& bounds) {
    return std::ranges::count(bounds.levels, axis, &LevelLimit::axis) > 0;
  });
}

}  // namespace

ProfileCollector::ProfileCollector(const Shape& shape, std::optional<std::size_t> axis,
                                   std::span<const Bounds> envelope)
    : axis_(is_for_whole(envelope) ? std::nullopt : axis) {
  // No model has more levels than this. A longer axis is seen in a few bins.
  constexpr std::uint64_t kMostLevels = 256;
  constexpr std::uint64_t kBinsOfLongAxis = 64;
  // Over all slices, for one axis.
  constexpr std::uint64_t kMostBins = 8192;
  const std::uint64_t slices = axis_ ? shape[*axis_] : 1;
  Profiles profiles;
  for (std::size_t k = 0; k < shape.size() && element_count(shape) > 0; ++k) {
    const std::uint64_t bins =
        std::min(shape[k] <= kMostLevels ? shape[k] : kBinsOfLongAxis, kMostBins / slices);
    if (k == axis_ || bins < 2 || (!envelope.empty() && !has_limits_along(envelope, k))) continue;
    const std::uint64_t width = (shape[k] - 1) / bins + 1;
    profiles.push_back({k, 0, shape[k], width, std::vector<Maxima>((shape[k] - 1) / width + 1)});
  }
  if (envelope.empty()) drop_horizontal(profiles, shape);
  if (!profiles.empty()) slices_.assign(slices, profiles);
}

void ProfileCollector::add(const std::vector<Profiles>& other) {
  for (std::size_t slice = 0; slice < slices_.size(); ++slice) {
    for (std::size_t p = 0; p < slices_[slice].size(); ++p) {
      std::vector<Maxima>& bins = slices_[slice][p].bins;
      for (std::size_t i = 0; i < bins.size(); ++i)
        raise_to(bins[i], other.at(slice).at(p).bins.at(i));
    }
  }
}

ProfileCollector::Part::Part(ProfileCollector& collector, const Pairing& pairing, const Box& box)
    : collector_(collector),
      pairing_(pairing),
      slice_(collector.axis_ ? box.start[*collector.axis_] : 0) {
  if (collector.slices_.empty()) return;
  const Shape strides = dense_strides(box.count);
  const Profiles& profiles = collector.slices_[slice_];
  for (std::size_t p = 0; p < profiles.size(); ++p) {
    const std::size_t k = profiles[p].axis;
    const std::uint64_t width = profiles[p].width;
    const std::uint64_t bins = (box.start[k] + box.count[k] - 1) / width - box.start[k] / width + 1;
    axes_.push_back({p, box.start[k], box.count[k], strides[k], width, std::vector<Maxima>(bins)});
  }
  const auto is_slow = [](const Axis& axis) {
    return axis.bins.size() == 1 || axis.stride * axis.width >= kShortestRun;
  };
  slow_axes_ = std::ranges::find_if_not(axes_, is_slow) - axes_.begin();
  if (slow_axes_ == axes_.size()) return;
  const std::uint64_t pattern = axes_[slow_axes_].stride * axes_[slow_axes_].count;
  period_ = pattern * (std::min(kLongRun, element_count(box.count) / kShortestRun) / pattern + 1);
  magnitudes_.resize(period_ + scalar::kMaximaSlack);
  diffs_.resize(period_ + scalar::kMaximaSlack);
}

void ProfileCollector::Part::add(const void* a, const void* b, std::size_t count) {
  const PreciseArithmetic precise;
  const std::span<Axis> slow = std::span(axes_).first(slow_axes_);
  std::vector<Maxima*> bins(slow.size());
  for (std::size_t taken = 0; taken < count && !axes_.empty();) {
    const std::uint64_t phase = period_ > 0 ? done_ % period_ : 0;
    std::uint64_t run = period_ > 0 ? std::min(period_ - phase, count - taken) : count - taken;
    for (std::size_t k = 0; k < slow.size(); ++k) {
      Axis& axis = slow[k];
      bins[k] = axis.bins.data();
      if (axis.bins.size() == 1) continue;
      const std::uint64_t index = done_ / axis.stride % axis.count;
      const std::uint64_t indices_left =
          std::min(axis.width - (axis.start + index) % axis.width, axis.count - index);
      run = std::min(run, indices_left * axis.stride - done_ % axis.stride);
      bins[k] = &axis.bin_at(index);
    }
    const auto from = [&](const void* elements, const Encoding& encoding) {
      return static_cast<const std::byte*>(elements) + taken * size_of(encoding.type);
    };
    const Maxima found = simd::find_maxima(pairing_, from(a, pairing_.a), from(b, pairing_.b), run,
                                           period_ > 0 ? &magnitudes_[phase] : nullptr,
                                           period_ > 0 ? &diffs_[phase] : nullptr);
    for (Maxima* bin : bins) raise_to(*bin, found);
    taken += run;
    done_ += run;
  }
}

void ProfileCollector::Part::finish() {
  for (Axis& axis : std::span(axes_).subspan(slow_axes_)) {
    for (std::uint64_t i = 0; i < std::min(period_, done_); ++i)
      raise_to(axis.bin_at(i / axis.stride % axis.count), {magnitudes_[i], diffs_[i]});
  }
  const std::lock_guard lock(collector_.mutex_);
  for (const Axis& axis : axes_) {
    std::vector<Maxima>& bins = collector_.slices_[slice_][axis.profile].bins;
    for (std::size_t i = 0; i < axis.bins.size(); ++i)
      raise_to(bins[axis.start / axis.width + i], axis.bins[i]);
  }
}

Profiles measure_profiles(const Operand& a, const Operand& b, Resources resources) {
  ProfileCollector collector(a.variable.shape, std::nullopt, {});
  const Pairing pairing{a.variable.encoding, b.variable.encoding, {}};
  const auto add_tile = [&](TileReader& reader, const Box& tile) {
    ProfileCollector::Part part(collector, pairing, tile);
    reader.read(tile, [&](Blocks blocks, std::size_t count) {
      part.add(blocks[0], blocks[1], count);
      return true;
    });
    part.finish();
  };
  resources.progress = nullptr;
  for_each_tile(std::array{a, b}, add_tile, resources);
  std::vector<Profiles> all = collector.take();
  return all.empty() ? Profiles() : std::move(all.front());
}

}  // namespace repdiff
