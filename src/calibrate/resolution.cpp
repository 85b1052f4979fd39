#include "calibrate/resolution.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <climits>
#include <cmath>
#include <limits>

#include "calibrate/powers.h"
#include "model/dtype.h"

namespace repdiff {
namespace {

// What a few operations in another order, or another library's sine, can change.
constexpr double kUlps = 8;
// Reading a decimal rounds it, which must not tip a difference of whole digits over a limit.
constexpr double kParsed = 1.04;

double magnitude_of(const Interval& values) { return std::max(-values.least, values.greatest); }

double span_of(const Interval& values) {
  return std::min(values.greatest - values.least, std::numeric_limits<double>::max());
}

void include(std::optional<Interval>& all, const Interval& more) {
  all = all ? Interval{std::min(all->least, more.least), std::max(all->greatest, more.greatest)}
            : more;
}

// The shortest decimal form of a number that is not zero.
struct Decimal {
  int digits = 0;
  int exponent = 0;

  explicit Decimal(double number) {
    std::array<char, 32> text{};
    char* end = std::to_chars(text.data(), text.data() + text.size(), std::fabs(number),
                              std::chars_format::scientific)
                    .ptr;
    char* mark = std::find(text.data(), end, 'e');
    digits = std::max(static_cast<int>(mark - text.data()) - 1, 1);
    std::from_chars(mark + (mark[1] == '+' ? 2 : 1), end, exponent);
  }
};

// Values may be coarser than their type: printed, counted, or computed in single precision. That
// shows in the values at which the members differ most.
class Samples {
 public:
  explicit Samples(std::span<const Step> steps) {
    for (const Step& step : steps) {
      for (const Distance& member : step.members) {
        if (member.worst == nullptr) continue;
        add(member.worst->a.number);
        add(member.worst->b.number);
        const double a = member.worst->a.number;
        const double b = member.worst->b.number;
        include(moved_, {std::min(a, b), std::max(a, b)});
      }
      only_flips_ &= step.only_flips();
      if (!moved_) continue;
      for (const double extreme : {step.extent.values.least, step.extent.values.greatest}) {
        if (!is_fill_value(extreme)) add(extreme);
      }
    }
  }

  // Fill values never differ. So where the noise reaches most values, a whole number far beyond all
  // that were seen to differ is taken for one, and their range stands in for the field's.
  Interval without_fill(const Interval& values) const {
    const Interval moved = moved_.value_or(values);
    const double reach = only_flips_ ? HUGE_VAL : kFillValueContrast * magnitude_of(moved);
    const auto own = [&](double extreme, double otherwise) {
      if (is_fill_value(extreme)) return otherwise;
      return extreme == std::rint(extreme) ? std::clamp(extreme, -reach, reach) : extreme;
    };
    return {own(values.least, moved.least), own(values.greatest, moved.greatest)};
  }

  bool are_whole() const { return last_place_ >= 0; }

  double last_place(double magnitude) const {
    if (digits_ == 0) return 0;
    if (magnitude == 0 || are_whole()) return power_of_ten(std::min(last_place_, 0));
    return power_of_ten(std::max(last_place_, Decimal(magnitude).exponent - digits_ + 1));
  }

  // The type whose last bit the values flip in.
  DType type_of(const Extent& extent) const {
    const DType type = std::ranges::min(extent.dtype, extent.arithmetic, {}, mantissa_bits);
    if (mantissa_bits(type) <= 23) return type;
    return are_single_ && !are_whole() ? DType::f32 : DType::f64;
  }

 private:
  void add(double value) {
    if (value == 0 || !std::isfinite(value)) return;
    const Decimal decimal(value);
    digits_ = std::max(digits_, decimal.digits);
    last_place_ = std::min(last_place_, decimal.exponent - decimal.digits + 1);
    are_single_ &=
        std::fabs(value) <= std::numeric_limits<float>::max() && static_cast<float>(value) == value;
  }

  int digits_ = 0;
  int last_place_ = INT_MAX;
  bool are_single_ = true;
  bool only_flips_ = true;
  std::optional<Interval> moved_;
};

// `may_flip` says whether the members come near enough to moving that a count could change.
void set_floors(Resolution& resolution, const Step& step, const Samples& samples, bool may_flip) {
  const Extent& extent = step.extent;
  const double one_in_all = 1 / std::sqrt(std::max(static_cast<double>(step.compared), 1.0));
  const auto allow = [&](double greatest, double share) {
    resolution.greatest = std::max(resolution.greatest, greatest);
    resolution.rms = std::max(resolution.rms, greatest * std::min(share, 1.0));
  };
  // All values are rounded anew if the packing's origin or scale changes.
  const double rounded_anew = std::max(1.0 / 3, one_in_all);
  if (extent.step > 0) {
    resolution.absolute = 2 * extent.step;
    return allow(resolution.absolute, rounded_anew);
  }

  const bool counts = is_integer(extent.dtype);
  const double place = counts ? 1 : kParsed * samples.last_place(resolution.magnitude);
  // A few round numbers, such as 0.5, do not show that the others are as coarse.
  const bool is_credible = place <= std::max(1e-3 * resolution.magnitude, step.greatest());
  if (!counts && place < 1e-4 * resolution.magnitude && !samples.are_whole()) {
    allow(2 * place, rounded_anew);
  } else if (may_flip && (counts || samples.are_whole() || is_credible)) {
    allow(2 * place, 2 * one_in_all);
  }
  resolution.absolute =
      std::min(resolution.greatest, counts ? 2 : 2 * kParsed * samples.last_place(0));
  if (resolution.magnitude > 0) resolution.relative = resolution.greatest / resolution.magnitude;
  if (counts) return;

  const DType type = samples.type_of(extent);
  // Values that were computed in a wider type were rounded to this one only once.
  const bool is_storage = mantissa_bits(type) < std::max(mantissa_bits(extent.arithmetic), 23) &&
                          mantissa_bits(type) <= 23;
  const double relative = std::ldexp(is_storage ? kUlps / 2 : kUlps, -mantissa_bits(type));
  // Compilers differ on flushing to zero.
  const double flushed = std::ldexp(1.0, least_normal_exponent(type));
  resolution.relative = std::max(resolution.relative, relative);
  resolution.absolute = std::max(resolution.absolute, flushed);
  resolution.greatest = std::max({resolution.greatest, relative * resolution.magnitude, flushed});
  const double typical = step.rms_sum > 0 ? step.rms_sum / 2 : resolution.magnitude;
  resolution.rms =
      std::max({resolution.rms, relative * std::min(typical, resolution.magnitude), flushed});
}

}  // namespace

std::vector<Resolution> resolutions_of(std::span<const Step> steps) {
  const Samples samples(steps);
  std::optional<Interval> all_steps;
  for (const Step& step : steps) {
    if (step.compared > 0) include(all_steps, samples.without_fill(step.extent.values));
  }
  const Interval overall = all_steps.value_or(Interval());
  const auto onset =
      static_cast<std::size_t>(std::ranges::find_if(steps, &Step::is_moved) - steps.begin());

  std::vector<Resolution> resolutions(steps.size());
  for (std::size_t i = 0; i < steps.size(); ++i) {
    const Interval values = samples.without_fill(steps[i].extent.values);
    const bool is_field = steps[i].is_field();
    Resolution& resolution = resolutions[i];
    resolution.magnitude = magnitude_of(magnitude_of(values) > 0 ? values : overall);
    resolution.size = span_of(is_field && span_of(values) > 0 ? values : overall);
    if (resolution.size == 0) resolution.size = resolution.magnitude;
    // A conserved quantity varies only by rounding, but must still count as tested.
    resolution.size = std::max(resolution.size, resolution.magnitude * (is_field ? 1e-6 : 1e-3));
    set_floors(resolution, steps[i], samples, i >= std::min(onset, onset / 2 + 1));
    // So must one that varies only in its last printed digit.
    if (!is_integer(steps[i].extent.dtype))
      resolution.size = std::max(resolution.size, 32 * resolution.greatest);
  }
  return resolutions;
}

}  // namespace repdiff
