// Takes blocks of pairs through the stages: decode, filter, first pass, sums, exact pass,
// histogram.

HWY_BEFORE_NAMESPACE();
namespace repdiff::simd::HWY_NAMESPACE {

template <class T>
class PairKernel {
 public:
  PairKernel(Summary& summary, const Pairing& pairing)
      : summary_(summary),
        pairing_(pairing),
        config_(pairing.config),
        masks_occur_(has_masks(pairing.a) || has_masks(pairing.b)),
        least_significant_exponent_(exponent_of(least_significant<T>(config_)) - 1) {
    const auto grid = common_grid(pairing);
    if (grid >= std::max(least_significant_exponent_, kLeastOrdinary)) grid_ = grid;
  }

  void add(const void* a, const void* b, std::size_t count, std::uint64_t first_position) {
    const Block<T> block{block_values(pairing_.a, masks_occur_, a, count, decoded_a_),
                         block_values(pairing_.b, masks_occur_, b, count, decoded_b_),
                         hwy::RoundUpTo(count, kPadding),
                         count,
                         first_position,
                         prefetcher_after(a, pairing_.a.type, count),
                         prefetcher_after(b, pairing_.b.type, count)};
    if (block.a == nullptr || block.b == nullptr) {
      scalar::add_elements(summary_, pairing_, a, b, count, first_position);
    } else {
      add_values(block);
    }
  }

 private:
  static bool has_masks(const Encoding& e) { return e.missing_count > 0 || e.nan_is_missing; }

  static Prefetcher prefetcher_after(const void* elements, DType type, std::size_t count) {
    return {static_cast<const std::byte*>(advanced(elements, type, count)), size_of(type)};
  }

  void add_values(const Block<T>& whole) {
    const bool equal = std::memcmp(whole.a, whole.b, whole.valid * sizeof(T)) == 0;
    summary_.same_bits = summary_.same_bits && equal;
    const double threshold =
        relative_threshold(config_, summary_.argmaxes[kGreatestRelative].magnitude());
    Block<T> block = whole;
    const auto run_first_pass = [&]() HWY_ATTR {
      return equal ? FirstPass{.values = exponent_bounds(block.a, block.padded)}
                   : first_pass_pairs(block, threshold);
    };

    FirstPass first_pass;
    if (!filter_first_) first_pass = run_first_pass();
    if (filter_first_ || needs_filtering(first_pass)) {
      block = filter_non_finite(summary_, whole, masks_occur_, finite_);
      // Masks come in patches, so the next block is likely to be like this one.
      filter_first_ = block.valid < whole.valid;
      if (block.valid == 0) return;
      first_pass = run_first_pass();
      if (needs_filtering(first_pass)) {
        block = filter_extreme(summary_, config_, block, ordinary_);
        if (block.valid == 0) return;
        first_pass = run_first_pass();
      }
    }
    if (config_.distance_unit.step > 0 && first_pass.differing > 0 &&
        power_of_two(first_pass.diffs.top) / config_.distance_unit.step >= Steps<T>::kMaxSteps) {
      add_one_by_one(block);
    } else {
      add_ordinary(block, first_pass, threshold);
    }
  }

  FirstPass first_pass_pairs(const Block<T>& block, double threshold) {
    if (grid_)
      return first_pass_on_grid(config_.distance_unit.step, *grid_, block, threshold,
                                distances_.data());
    const auto [type, step] = config_.distance_unit;
    // In an 8-bit type, one ULP is not near.
    if (step == 0 && size_of(type) > 1 && near_tries_.is_due()) {
      const std::optional<FirstPass> near =
          type == kDTypeOf<T> ? first_pass_near<false>(block, type, threshold, distances_.data())
                              : first_pass_near<true>(block, type, threshold, distances_.data());
      near_tries_.record(near.has_value());
      if (near) return *near;
    }
    return first_pass_block(config_.distance_unit, block, threshold, distances_.data());
  }

  bool needs_filtering(const FirstPass& first_pass) const {
    return !is_ordinary<T>(first_pass.values) ||
           first_pass.values.bottom < least_significant_exponent_;
  }

  void add_one_by_one(const Block<T>& block) {
    for (std::size_t i = 0; i < block.valid; ++i)
      scalar::add_finite(summary_, config_, block.a[i], block.b[i], block.position(i));
  }

  void add_ordinary(const Block<T>& block, const FirstPass& first_pass, double threshold) {
    summary_.compared += block.valid;
    summary_.differing += first_pass.differing;
    if (config_.threshold.on) {
      summary_.significant += first_pass.differing;
      summary_.significant_exponents += first_pass.exponents;
    }
    const Extremes diffs = add_sums(summary_, block, first_pass);
    const double max_abs_diff = std::max(-diffs.least, diffs.greatest);
    add_extremes(block, first_pass, diffs);
    offer_first<double>(summary_.argmaxes[kGreatestDiff], magnitude_key({max_abs_diff, 0}), block,
                        [&](std::size_t i) HWY_ATTR {
                          return hn::Eq(hn::Abs(diffs_at(block, i)), splat(max_abs_diff));
                        });
    run_exact_pass(summary_, config_, block, distances_.data(), first_pass, threshold, max_abs_diff,
                   rough_tries_);
    add_histograms(block, first_pass);
    if (config_.tracks_tail && summary_.whole) summary_.whole = is_whole(block);
    if (config_.tracks_range) add_range(block);
  }

  void add_extremes(const Block<T>& block, const FirstPass& first_pass, Extremes diffs) {
    if (first_pass.differing == block.valid) {
      // No real d is zero, so a zero among the extremes is the padding's.
      const auto greatest_nonzero = [&](double sign) HWY_ATTR {
        return greatest_of<double>(block.padded, [&](std::size_t i) HWY_ATTR {
          const auto d = hn::Mul(diffs_at(block, i), splat(sign));
          return hn::IfThenElse(hn::Eq(d, splat(0.0)), splat(-kInfinity<double>), d);
        });
      };
      if (diffs.least == 0 && summary_.min_diff > 0) diffs.least = -greatest_nonzero(-1);
      if (diffs.greatest == 0 && summary_.max_diff < 0) diffs.greatest = greatest_nonzero(1);
    }
    summary_.min_diff = std::min(summary_.min_diff, diffs.least + 0.0);
    summary_.max_diff = std::max(summary_.max_diff, diffs.greatest + 0.0);
  }

  void add_histograms(const Block<T>& block, const FirstPass& first_pass) {
    const DistanceUnit tail_unit{config_.tail_type, 0};
    const bool tail_too = tail_is_histogram(config_);
    const std::size_t nonzero =
        count_widths<T>(distances_.data(), block.padded, first_pass.differing,
                        first_pass.max_distance, [&](int width, std::size_t count) {
                          summary_.histogram[width] += count;
                          if (tail_too) summary_.tail[width] += count;
                        });
    summary_.histogram[0] += block.valid - nonzero;
    summary_.max_distance = std::max(summary_.max_distance, first_pass.max_distance);
    if (config_.tracks_tail && !tail_too && first_pass.differing > 0) {
      const FirstPass again = first_pass_block(tail_unit, block, 1, distances_.data());
      count_widths<T>(distances_.data(), block.padded, again.differing, again.max_distance,
                      [&](int width, std::size_t count) { summary_.tail[width] += count; });
    }
  }

  bool is_whole(const Block<T>& block) const {
    const auto limit = splat(static_cast<T>(power_of_two(mantissa_bits(config_.tail_type))));
    const auto whole = [&](Vec<T> x) HWY_ATTR {
      return hn::And(hn::Eq(x, hn::Round(x)), hn::Lt(hn::Abs(x), limit));
    };
    return block.padded == find_first<T>(block.padded, [&](std::size_t i) HWY_ATTR {
             return hn::Not(hn::And(whole(load(block.a + i)), whole(load(block.b + i))));
           });
  }

  void add_range(const Block<T>& block) {
    auto least = splat(block.a[0]);
    auto greatest = least;
    std::size_t i = 0;
    for (; i + 4 * kLanes<T> <= block.valid; i += 4 * kLanes<T>) {
      const auto at = [&](std::size_t n) HWY_ATTR { return load(block.a + i + n * kLanes<T>); };
      least = hn::Min(least, hn::Min(hn::Min(at(0), at(1)), hn::Min(at(2), at(3))));
      greatest = hn::Max(greatest, hn::Max(hn::Max(at(0), at(1)), hn::Max(at(2), at(3))));
    }
    for (; i < block.valid; i += kLanes<T>) {
      const auto a =
          hn::IfThenElse(hn::FirstN(Tag<T>(), block.valid - i), load(block.a + i), least);
      least = hn::Min(least, a);
      greatest = hn::Max(greatest, a);
    }
    summary_.least_a = std::min<double>(summary_.least_a, least_lane(least));
    summary_.greatest_a = std::max<double>(summary_.greatest_a, greatest_lane(greatest));
  }

  BlockArray<T> decoded_a_;
  BlockArray<T> decoded_b_;
  Compactor<T> finite_;
  Compactor<T> ordinary_;
  BlockArray<BitsOf<T>> distances_;
  Summary& summary_;
  const Pairing& pairing_;
  const KernelConfig& config_;
  bool masks_occur_;
  Backoff near_tries_;
  Backoff rough_tries_;
  bool filter_first_ = false;
  int least_significant_exponent_;
  std::optional<int> grid_;
};

}  // namespace repdiff::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
