#include "engine/diagnosis.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

#include "engine/patterns.h"
#include "execute/tiles.h"
#include "kernel/decode.h"
#include "kernel/kernel.h"
#include "kernel/wide.h"
#include "model/text.h"

namespace repdiff {
namespace {

// Why two equal elements are not the same; empty if they are.
std::string_view cause_of_inequality(const Sample& a, const Sample& b) {
  if (a.masked != b.masked) return "a mask stands for a NaN";
  if (a.masked) return {};
  if (a.number == 0 && std::signbit(a.number) != std::signbit(b.number))
    return "the sign of a zero differs";
  if (!std::isnan(a.number) || a.plain_type != b.plain_type || a.stored == b.stored) return {};
  return "the sign or payload of a NaN differs";
}

Diagnosis find_other_bits(const Operand& a, const Operand& b, const Box& box,
                          const VariableResult& variable) {
  const Encoding& of_a = a.variable.encoding;
  const Encoding& of_b = b.variable.encoding;
  std::string_view cause;
  std::uint64_t nth = 0;
  TileReader(std::array{a, b}, false, nullptr).read(box, [&](Blocks blocks, std::size_t count) {
    if (of_a == of_b && std::memcmp(blocks[0], blocks[1], count * size_of(of_a.type)) == 0) {
      nth += count;
      return true;
    }
    for (std::size_t i = 0; i < count; ++i, ++nth) {
      cause = cause_of_inequality(sample_of(of_a, blocks[0], i), sample_of(of_b, blocks[1], i));
      if (!cause.empty()) return false;
    }
    return true;
  });
  if (cause.empty()) return {};
  const Shape index = index_in_file(variable, box.position_in(variable.shape, nth));
  return {Symptom::bits, index.empty() ? std::string(cause)
                                       : fmt::format("{} at [{}]", cause, fmt::join(index, ", "))};
}

// Whatever the values may show besides.
Diagnosis plain_from_numbers(const VariableResult& variable) {
  const Statistics& numbers = variable.judgement.statistics;
  // Two values of a residual may be opposite by chance.
  if (numbers.rel_diff > 1000 && (numbers.compared > 2 || typical_size(numbers) > 1e-5))
    return {Symptom::negated, "B is A with the opposite sign", true};
  const Place& worst = *numbers.worst;
  const std::uint64_t last_bits = epsilon_of(worst) > 1e-6 ? 2 : 16;
  if (is_float(worst.a.dtype) && variable.step == 0 && worst.a.dtype == worst.b.dtype &&
      epsilon_of(worst) < 0.01 && numbers.max_ulp > 0 && numbers.max_ulp <= last_bits)
    return {
        .symptom = Symptom::last_bits, .text = "only the last bits differ", .is_in_doubt = true};
  return {};
}

// The 16-bit type in which a side that is stored as f32 seems to have been computed, or null.
const char* narrower_arithmetic(const Statistics& numbers) {
  const Place& worst = *numbers.worst;
  const auto has_only = [&](int bits) {
    return std::ranges::any_of(std::array{worst.a, worst.b}, [&](const Value& value) {
      int exponent = 0;
      const double digits = std::ldexp(std::frexp(value.number, &exponent), bits);
      return value.number != std::rint(value.number) && digits == std::rint(digits);
    });
  };
  if (worst.a.dtype != DType::f32 || numbers.compared < 8 || numbers.rel_diff < 1e-5)
    return nullptr;
  if (has_only(8)) return numbers.rel_diff < 0.02 ? "bf16" : nullptr;
  return has_only(11) && numbers.rel_diff < 0.003 ? "f16" : nullptr;
}

// For a difference without a pattern.
Diagnosis from_size(const VariableResult& variable, bool is_printed) {
  const Statistics& numbers = variable.judgement.statistics;
  const Place& place = variable.judgement.evidence.value_or(*numbers.worst);
  if (!is_float(place.a.dtype) || variable.step > 0) return {};
  const double typical = typical_size(numbers);
  const double of_typical = std::max(-numbers.min_diff, numbers.max_diff) / typical;
  const double own_size = std::max(std::abs(place.a.number), std::abs(place.b.number));
  const double epsilon = epsilon_of(place);
  // Calibration takes such sizes for residuals too.
  if (typical < 1e-5 && numbers.rel_diff > (typical < 1e-10 ? 0.005 : 0.05)) {
    return {Symptom::residual,
            "the values are tiny and differ in their first digits: either a residual that is all "
            "rounding, or a small quantity that is all wrong",
            true, true};
  }
  // The digits of a printed number may end just there.
  if (place.a.dtype == DType::f64 && !is_printed && numbers.compared >= 8 &&
      numbers.rel_diff > 2e-9 && numbers.rel_diff < 1e-7 && of_typical < 1e-5) {
    return {Symptom::single_precision,
            place.b.dtype == DType::f32
                ? "B is f32, and differs by about its rounding; --precision f32 judges it so"
                : "the difference is the size of single-precision rounding"};
  }
  if (const char* narrow = narrower_arithmetic(numbers)) {
    return {Symptom::half_precision,
            fmt::format("one side has only the digits of {0}, and differs by about its rounding; "
                        "--precision {0} judges it so",
                        narrow)};
  }
  // Half the digits of the typical value agree, or all but the last bits of a short float.
  const bool is_slight = of_typical < std::min(std::sqrt(epsilon), 1e6 * epsilon);
  if (is_slight && own_size < typical / 10 && numbers.max_rel > 30 * of_typical) {
    return {Symptom::small_values,
            "the differences are large only beside small values, which may be cancellation",
            // A value that is lost altogether is no sign of rounding.
            place.a.number == 0 || place.b.number == 0, true};
  }
  if (2 * numbers.rel_diff < std::min(std::sqrt(epsilon), 1e6 * epsilon))
    return {.is_in_doubt = true};
  return {};
}

class Diagnostician {
 public:
  Diagnostician(const Pair& pair, const Scope& scope)
      : pair_(pair), scope_(scope), budget_(budget_for(pair, scope)) {}

  // The worst variables must come first.
  std::optional<Diagnosis> diagnose(const Series& series, const VariableResult& variable) {
    const Statistics& numbers = variable.judgement.statistics;
    if (numbers.mismatched > 0) return std::nullopt;
    if (numbers.differing == 0) return of_equal_values(series, variable);
    // It may fail for its units or its spelling alone.
    if (!numbers.worst || (numbers.failing == 0 && variable.judgement.would_pass.is_auto() &&
                           variable.bound_checks.empty()))
      return std::nullopt;
    Diagnosis found = plain_from_numbers(variable);
    if (found.symptom == Symptom::none && !fails_for_small_values(variable))
      found = from_values(series, variable);
    if (found.symptom != Symptom::none) return found;
    Diagnosis by_size = from_size(variable, series.matches.front()->a->open_text != nullptr);
    by_size.is_gross |= found.is_gross;
    return by_size;
  }

 private:
  static constexpr std::uint64_t kPatchSize = 1 << 15;

  // A small share of the comparison, or what takes no noticeable time. A directory may have
  // thousands of files.
  static std::uint64_t budget_for(const Pair& pair, const Scope& scope) {
    std::uint64_t elements = 0;
    for (const Match& match : pair.matches) {
      if (match.is_readable()) elements += element_count(match.b->shape);
    }
    return std::max<std::uint64_t>(elements / 64, scope.in_directory ? 1 << 17 : 1 << 20);
  }

  static const Match* rereadable(const Series& series, const VariableResult& variable) {
    const Match* match = series.matches.front();
    return series.labels.empty() && match->a->shape == variable.shape &&
                   match->b->shape == variable.shape
               ? match
               : nullptr;
  }

  bool may_read() { return reads_++ < (scope_.in_directory ? 4 : 8); }

  Diagnosis from_values(const Series& series, const VariableResult& variable) {
    const Match* match = rereadable(series, variable);
    const Statistics& numbers = variable.judgement.statistics;
    if (match == nullptr || numbers.compared < 2 || !may_read()) return {};
    const Operand a{pair_.a->label, *match->a};
    const Operand b{pair_.b->label, *match->b};
    const std::optional<Box> box = budget_.take(a, b, numbers.worst.value().position, kPatchSize);
    return box ? find_pattern(read_patch(a, b, *box), variable) : Diagnosis();
  }

  std::optional<Diagnosis> of_equal_values(const Series& series, const VariableResult& variable) {
    const Match* match = rereadable(series, variable);
    if (match == nullptr || match->a->open_text || match->a->dtype != match->b->dtype ||
        variable.judgement.statistics.count == 0 ||
        !scope_.resolve(*match->named).criteria.tolerance.exact || !may_read())
      return std::nullopt;
    const Operand a{pair_.a->label, *match->a};
    const Operand b{pair_.b->label, *match->b};
    std::optional<Box> box = budget_.take(a, b, 0, 32 * kPatchSize);
    if (!box) box = budget_.take(a, b, 0, kPatchSize);
    Diagnosis found = box ? find_other_bits(a, b, *box, variable) : Diagnosis();
    return found.symptom == Symptom::none ? std::nullopt : std::optional(std::move(found));
  }

  const Pair& pair_;
  const Scope& scope_;
  PatchBudget budget_;
  int reads_ = 0;
};

}  // namespace

bool fails_for_small_values(const VariableResult& variable) {
  const Statistics& numbers = variable.judgement.statistics;
  const std::optional<Place>& place = variable.judgement.evidence;
  return place && numbers.failing == 0 && numbers.excused > 0 &&
         std::max(std::abs(place->a.number), std::abs(place->b.number)) <
             10 * std::max(-numbers.min_diff, numbers.max_diff);
}

std::vector<std::optional<Diagnosis>> diagnose(const Pair& pair, const FileResult& result,
                                               const Scope& scope) {
  const PreciseArithmetic precise;
  std::vector<std::size_t> failed;
  for (std::size_t i = 0; i < pair.series.size(); ++i) {
    const VariableResult& variable = result.variables[i];
    if (variable.judgement.verdict == Verdict::different && variable.measured &&
        variable.dtype != DType::text && !variable.is_timing && !variable.unseen_error)
      failed.push_back(i);
  }
  const auto severity = [&](std::size_t i) {
    const double rel_diff = result.variables[i].judgement.statistics.rel_diff;
    return std::isnan(rel_diff) ? HUGE_VAL : rel_diff;
  };
  // The first to fail may be the cause of the rest.
  if (!failed.empty())
    std::ranges::stable_sort(failed.begin() + 1, failed.end(), std::greater(), severity);
  Diagnostician diagnostician(pair, scope);
  std::vector<std::optional<Diagnosis>> found(pair.series.size());
  for (const std::size_t i : failed)
    found[i] = diagnostician.diagnose(pair.series[i], result.variables[i]);
  return found;
}

}  // namespace repdiff
