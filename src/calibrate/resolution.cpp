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
constexpr double kUlps = 32;
// Beyond this, a value is taken for a fill value that the file does not declare.
constexpr double kFillValue = 1e19;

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
        include(moved_, {member.worst->a.number, member.worst->a.number});
      }
    }
  }

  // Fill values never differ, so the range of the values that do differ stands in for the field's.
  Interval without_fill(const Interval& values) const {
    return magnitude_of(values) >= kFillValue ? moved_.value_or(values) : values;
  }

  bool are_whole() const { return last_place_ >= 0; }

  double last_place(double magnitude) const {
    if (digits_ == 0 || magnitude == 0) return 0;
    return power_of_ten(std::max(last_place_, Decimal(magnitude).exponent - digits_ + 1));
  }

  double ulp(DType type, double magnitude) const {
    if (mantissa_bits(type) > 23) type = are_single_ && !are_whole() ? DType::f32 : DType::f64;
    // Compilers differ on flushing to zero.
    return std::max(std::ldexp(magnitude, -mantissa_bits(type)),
                    std::ldexp(1.0, least_normal_exponent(type)));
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
  if (extent.step > 0) return allow(2 * extent.step, rounded_anew);

  const bool counts = is_integer(extent.dtype);
  const double place = counts ? 1 : samples.last_place(resolution.magnitude);
  if (!counts && place < 1e-4 * resolution.magnitude && !samples.are_whole()) {
    allow(2 * place, rounded_anew);
  } else if (may_flip) {
    allow(2 * place, 2 * one_in_all);
  }
  if (counts) return;
  // The narrow types are for storage, and the arithmetic is done in a wider one.
  const double ulps = mantissa_bits(extent.dtype) < 23 ? 2 : kUlps;
  allow(ulps * samples.ulp(extent.dtype, resolution.magnitude), std::max(0.25, one_in_all));
}

}  // namespace

std::vector<Resolution> resolutions_of(std::span<const Step> steps) {
  // Fewer values than this do not show a variable's range, so its range over all steps is used.
  constexpr std::uint64_t kFewValues = 16;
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
    const bool is_field = steps[i].compared >= kFewValues;
    Resolution& resolution = resolutions[i];
    resolution.magnitude = magnitude_of(magnitude_of(values) > 0 ? values : overall);
    resolution.size = span_of(is_field && span_of(values) > 0 ? values : overall);
    if (resolution.size == 0) resolution.size = resolution.magnitude;
    // A conserved quantity varies only by rounding, but must still count as tested.
    resolution.size = std::max(resolution.size, resolution.magnitude * (is_field ? 1e-6 : 1e-3));
    set_floors(resolution, steps[i], samples, i >= std::min(onset, onset / 2 + 1));
  }
  return resolutions;
}

}  // namespace repdiff
