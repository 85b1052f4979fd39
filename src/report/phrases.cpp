#include "report/phrases.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <numeric>

#include "model/dtype.h"
#include "model/text.h"

namespace repdiff {
namespace {

std::string index_text(const VariableResult& variable, std::uint64_t position) {
  std::vector<std::string> parts;
  for (const std::uint64_t along : unravel(position, variable.shape)) {
    const bool named =
        parts.size() < variable.dimensions.size() && !variable.dimensions[parts.size()].empty();
    parts.push_back(named ? fmt::format("{} {}", variable.dimensions[parts.size()], along)
                          : std::to_string(along));
  }
  return fmt::format("[{}]", fmt::join(parts, ", "));
}

std::string hex_suffix(const Value& value) {
  if (value.masked || !is_float(value.dtype)) return {};
  return fmt::format(" ({})", value.dtype == DType::f128 ? value.exact : hex_text(value.number));
}

}  // namespace

std::string type_text(DType dtype, double step) {
  return step > 0 ? "packed" : std::string(name_of(dtype));
}

std::string place_text(const VariableResult& variable, const Place& place, bool verbose) {
  auto [a, b] = contrast_texts(place.a, place.b);
  if (verbose) {
    a += hex_suffix(place.a);
    b += hex_suffix(place.b);
  }
  if (variable.shape.empty()) return fmt::format("{} vs {}", a, b);
  return fmt::format("at {}: {} vs {}", index_text(variable, place.position), a, b);
}

std::vector<std::string> failure_lines(const VariableResult& variable, bool verbose) {
  const Judgement& judgement = variable.judgement;
  std::vector<std::string> lines = {judgement.reason};
  if (judgement.evidence) lines.push_back(place_text(variable, *judgement.evidence, verbose));
  if (!judgement.would_pass.is_auto())
    lines.push_back("would pass with " + options_text(judgement.would_pass, limit_text));
  return lines;
}

std::string tally_text(const RunResult& run) {
  std::array<std::uint64_t, 4> counts{};
  for (const FileResult& file : run.files) {
    for (const VariableResult& variable : file.variables)
      ++counts.at(static_cast<std::size_t>(variable.judgement.verdict));
  }
  std::vector<std::string> parts;
  for (const Verdict verdict :
       {Verdict::error, Verdict::different, Verdict::close, Verdict::identical}) {
    const std::uint64_t count = counts.at(static_cast<std::size_t>(verdict));
    if (count == 0) continue;
    parts.push_back(count_text(count) + " " +
                    std::string(verdict == Verdict::error ? "unreadable" : name_of(verdict)));
  }
  if (parts.empty()) return "nothing was compared";
  const Tolerance& tolerance = run.tolerance;
  return fmt::format(
      "{} ({}); rule: {}{}", count_text(std::reduce(counts.begin(), counts.end()), "variable"),
      fmt::join(parts, ", "), tolerance.is_auto() ? "auto" : options_text(tolerance, exact_text),
      tolerance.fail_on_nan ? ", with --fail-on-nan" : "");
}

std::string reason_text(const RunResult& run) {
  if (!run.error.empty()) return run.error;
  const FileResult& worst = *std::ranges::max_element(run.files, {}, &FileResult::verdict);
  if (worst.verdict == Verdict::error) return worst.reason;
  return fmt::format("{} and {} differ: {}", worst.a, worst.b, worst.reason);
}

}  // namespace repdiff
