// Finds the greatest magnitude and difference at each index along each axis of an array, so that
// its small levels can have limits of their own. Maxima do not depend on the order of the values.
#pragma once

#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "execute/tiles.h"
#include "kernel/config.h"
#include "model/box.h"
#include "model/envelope.h"

namespace repdiff {

class ProfileCollector {
 public:
  // Each slice along `axis` gets profiles of its own, unless the envelope is for the whole. They
  // are those that the envelope has limits for, or without one those that may be levels.
  ProfileCollector(const Shape& shape, std::optional<std::size_t> axis,
                   std::span<const Bounds> envelope);

  // Takes the pairs of one box in row-major order, on one thread. The box lies within one slice.
  class Part {
   public:
    Part(ProfileCollector& collector, const Pairing& pairing, const Box& box);

    void add(const void* a, const void* b, std::size_t count);
    void finish();

   private:
    // The box along the axis of one profile.
    struct Axis {
      std::size_t profile;
      std::uint64_t start;
      std::uint64_t count;
      std::uint64_t stride;
      std::uint64_t width;
      // From the one that holds `start`.
      std::vector<Maxima> bins;

      Maxima& bin_at(std::uint64_t index) { return bins[(start + index) / width - start / width]; }
    };

    ProfileCollector& collector_;
    const Pairing& pairing_;
    std::uint64_t slice_;
    std::vector<Axis> axes_;
    // Axes whose bins change every few values are gathered value by value instead. They are the
    // last ones, and the pattern of their indices repeats every `period_` values.
    std::size_t slow_axes_ = 0;
    std::uint64_t period_ = 0;
    std::vector<double> magnitudes_;
    std::vector<double> diffs_;
    std::uint64_t done_ = 0;
  };

  // Of another process.
  void add(const std::vector<Profiles>& other);
  // For each slice, or for the whole.
  std::vector<Profiles> take() { return std::move(slices_); }

 private:
  std::optional<std::size_t> axis_;
  std::mutex mutex_;
  std::vector<Profiles> slices_;
};

// Reads two arrays of numbers for nothing but the profiles of the whole.
Profiles measure_profiles(const Operand& a, const Operand& b, Resources resources);

}  // namespace repdiff
